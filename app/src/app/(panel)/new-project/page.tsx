export { NewProjectPage as default } from "../../../onboarding/new-project-page.tsx";
