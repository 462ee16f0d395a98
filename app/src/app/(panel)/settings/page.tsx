export { ProjectsPage as default } from "../../../settings/projects-page.tsx";
