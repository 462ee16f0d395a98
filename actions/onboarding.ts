import { z } from "zod";
import { type ManifestState, manifestStateSchema, type Proposal } from "../core/contracts/onboarding.ts";
import { defaultProjectSettings } from "../core/contracts/project.ts";
import { loadManifest } from "../core/formats/manifest.ts";
import { plainText } from "../core/formats/text.ts";
import { readProject } from "../db/projects.ts";
import { action, type Call, nothing, projectField } from "./action.ts";
import { inRepository } from "./tasks.ts";

async function manifestState(call: Call, project: string, proposal: Proposal | null): Promise<ManifestState> {
  const { repo } = await readProject(call.db, project);
  const remedy = `${proposal ? "The worker does it when it can. To see how far it is, run" : "In a moment, run"}: beeverforge project init ${project}`;
  return (await inRepository(call, "manifest", { project, proposal }, { repo, remedy })).manifest;
}

export const onboardingActions = {
  "project.choices": action({
    summary: "What a new project can choose from, and the credentials that each harness takes",
    role: "admin",
    input: nothing,
    output: z.object({
      kinds: z.record(z.string(), z.array(z.string())).describe("Of each port"),
      modelKeys: z.record(z.string(), z.array(z.string())).describe("Of each harness. One of them is enough"),
      stored: z.array(z.string()).describe("The names of the credentials that are set"),
    }),
    async run({ registry, vault }) {
      const kinds = registry.kinds();
      const settings = { ...defaultProjectSettings, command: "true" };
      const keysOf = (kind: string): string[] => [...registry.pick("harness", kind)(settings).credentials];
      return {
        kinds,
        modelKeys: Object.fromEntries((kinds.harness ?? []).map((kind) => [kind, keysOf(kind)])),
        stored: (await vault.list()).map(({ name }) => name),
      };
    },
  }),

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
      manifest: z.string().overwrite(plainText),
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
