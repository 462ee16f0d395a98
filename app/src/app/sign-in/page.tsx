export { SignInPage as default } from "../../people/sign-in-page.tsx";
