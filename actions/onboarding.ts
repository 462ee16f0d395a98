import { z } from "zod";
import { type ManifestState, manifestStateSchema, type Proposal } from "../core/contracts/onboarding.ts";
import { loadManifest } from "../core/formats/manifest.ts";
import { readProject } from "../db/projects.ts";
import { action, type Call, projectField } from "./action.ts";
import { inRepository } from "./tasks.ts";

async function manifestState(call: Call, project: string, proposal: Proposal | null): Promise<ManifestState> {
  const { repo } = await readProject(call.db, project);
  const remedy = `${proposal ? "The worker does it when it can. To see how far it is, run" : "In a moment, run"}: beeverforge project init ${project}`;
  return (await inRepository(call, "manifest", { project, proposal }, { repo, remedy })).manifest;
}

export const onboardingActions = {
  "project.init": action({
    summary: "A project's manifest, and one that is inferred from its base branch. It changes nothing",
    role: "admin",
    input: z.strictObject({ name: projectField }),
    output: manifestStateSchema,
    run: (call, { name }) => manifestState(call, name, null),
  }),

  "project.propose": action({
    summary: "Open a pull request with a manifest, or commit it. Repeating it makes no second one",
    role: "admin",
    input: z.strictObject({
      name: projectField,
      manifest: z.string().overwrite(
        (text) =>
          `${text
            .replace(/^\uFEFF/, "")
            .replace(/\r\n?/g, "\n")
            .trimEnd()}\n`,
      ),
      replaces: z.string().max(64).optional().describe("The id of the committed manifest, if there is one"),
      commit: z
        .boolean()
        .default(false)
        .describe("Put it on the branch now. On GitHub and Gitea, that merges the pull request"),
    }),
    output: manifestStateSchema,
    audit: ({ manifest: _, ...rest }) => rest,
    run(call, { name, manifest, replaces = null, commit }) {
      loadManifest(manifest);
      return manifestState(call, name, { manifest, replaces, commit, person: call.person.login });
    },
  }),
};
