export { TokensPage as default } from "../../../../people/tokens-page.tsx";
