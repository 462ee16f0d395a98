export { ReleasesPage as default } from "../../../releases/releases-page.tsx";
