import { webhook } from "../github-style/webhook.ts";
import type { Registry } from "../registry.ts";
import { forgePlace, TOKEN, trackerPlace } from "./address.ts";
import { giteaCi } from "./ci.ts";
import { giteaForge } from "./forge.ts";
import { giteaTracker } from "./tracker.ts";

export const gitea = (registry: Registry): Registry =>
  registry
    .register("tracker", "gitea", giteaTracker)
    .register("forge", "gitea", giteaForge)
    .register("ci", "gitea", giteaCi)
    .describe("gitea", {
      label: "Gitea or Forgejo",
      repositoryHint: "Its address, as in a browser.",
      credentials: [TOKEN],
      forgePlace,
      trackerPlace,
      webhook,
    });
