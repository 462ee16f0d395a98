// What `beeverforge/conformance` exports. It is public: see docs/addons.md.

export { Mirror } from "../../adapters/git/mirror.ts";
export { createRepository } from "../support/repository.ts";
export * from "./box-conformance.ts";
export * from "./conformance.ts";
export * from "./harness-conformance.ts";
export * from "./spending-conformance.ts";
