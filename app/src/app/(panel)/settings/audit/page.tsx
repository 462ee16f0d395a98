export { AuditPage as default } from "../../../../settings/audit-page.tsx";
