// A tracker and a forge that keep everything in files, so that a test can act there as a person.

import { join } from "node:path";
import { defineAddon, Refusal, z } from "beeverforge/addon";
import { folderOf } from "../outside/folder.mjs";
import { acmeForge } from "./forge.mjs";
import { AcmeTracker } from "./tracker.mjs";

/** The folders of one team. While it has the file `state/down`, nothing can be listed. */
export const foldersOf = (dir, team) => (name) => {
  const folder = folderOf(join(dir, team), name);
  function all() {
    if (folderOf(join(dir, team), "state").get("down"))
      throw new Refusal("unavailable", "Acme is down.", "Wait for it.");
    return folder.all();
  }
  return { ...folder, all, name: `${team} ${name}` };
};

// `acme` has no profile, `acme-cloud` has one, and `acme-bare` lacks its CI.
export default defineAddon({
  name: "acme",
  settings: z.object({ ACME_DIR: z.string() }),
  register(registry, { settings }) {
    const folders = ({ project }) => foldersOf(settings.ACME_DIR, project.trackerRepo ?? project.name);
    registry
      .register("tracker", "acme", (context) => new AcmeTracker(folders(context)))
      .register("tracker", "acme-cloud", (context) => new AcmeTracker(folders(context)))
      .describe("acme-cloud", {
        label: "Acme Cloud",
        credentials: ["ACME_TOKEN"],
        trackerPlace: ({ trackerUrl, trackerRepo, trackerCredential }) => ({
          server: trackerUrl ?? "https://acme.example",
          slug: trackerRepo,
          credential: trackerCredential ?? "ACME_TOKEN",
        }),
        webhook: ({ hasSecret }) => (hasSecret("x-acme-token") ? "change" : null),
      })
      .register("forge", "acme-bare", (context) => acmeForge(folders(context), context))
      .register("forge", "acme", (context) => acmeForge(folders(context), context))
      .register("ci", "acme", () => ({
        checks: async () => ({ state: "passed", message: "all is green" }),
        runs: async () => [],
      }));
  },
});
