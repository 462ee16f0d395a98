import { webhook } from "../github-style/webhook.ts";
import type { Registry } from "../registry.ts";
import { APP_KEY, forgePlace, TOKEN, trackerPlace } from "./address.ts";
import { githubCi } from "./ci.ts";
import { githubForge } from "./forge.ts";
import { githubTracker } from "./tracker.ts";

export const github = (registry: Registry): Registry =>
  registry
    .register("tracker", "github", githubTracker)
    .register("forge", "github", githubForge)
    .register("ci", "github", githubCi)
    .describe("github", {
      label: "GitHub",
      repositoryHint: "owner/name, or its address.",
      domain: "github.com",
      credentials: [TOKEN, APP_KEY],
      forgePlace,
      trackerPlace,
      webhook,
    });
