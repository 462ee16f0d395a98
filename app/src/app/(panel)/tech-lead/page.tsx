export { TechLeadPage as default } from "../../../tech-lead/tech-lead-page.tsx";
