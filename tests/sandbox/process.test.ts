import { boxConformance } from "./conformance.ts";

boxConformance("process");
