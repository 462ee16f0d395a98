export { CredentialsPage as default } from "../../../../settings/credentials-page.tsx";
