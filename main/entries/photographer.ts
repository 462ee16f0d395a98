import { photograph } from "../../sandbox/pictures/photographer.ts";

await photograph();
