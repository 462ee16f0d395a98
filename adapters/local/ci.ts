import type { Ci } from "../../core/ports/ci.ts";

/** Plain git has no checks. A workflow that runs elsewhere reports under its name, with `deploy.reported`. */
export const localCi = (): Ci => ({
  checks: async () => ({ state: "passed", message: "the repository has no CI" }),
  runs: async () => [],
});
