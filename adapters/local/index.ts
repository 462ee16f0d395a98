import type { Registry } from "../registry.ts";
import { localCi } from "./ci.ts";
import { localForge } from "./forge.ts";
import { localTracker } from "./tracker.ts";

export const local = (registry: Registry): Registry =>
  registry
    .register("tracker", "local", localTracker)
    .register("forge", "local", localForge)
    .register("ci", "local", localCi)
    .describe("local", {
      label: "Plain git",
      repositoryHint:
        "A folder on the factory's machine, or an address that git can push to from there. Merges are plain pushes, so use an account that branch protection binds.",
      pushesMerges: true,
    });
