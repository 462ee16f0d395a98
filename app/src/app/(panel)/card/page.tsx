export { CardPage as default } from "../../../card/card-page.tsx";
