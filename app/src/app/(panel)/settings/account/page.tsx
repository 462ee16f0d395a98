export { AccountPage as default } from "../../../../people/account-page.tsx";
