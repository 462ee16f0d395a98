import { z } from "zod";
import {
  type ManifestState,
  manifestStateSchema,
  type Proposal,
} from "../../core/contracts/projects/onboarding.ts";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { plainText } from "../../core/formats/text.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, type Call, nothing, projectField } from "../action.ts";
import { inRepository } from "../tasks.ts";

async function manifestState(call: Call, project: string, proposal: Proposal | null): Promise<ManifestState> {
  const { repo } = await readProject(call.db, project);
  const remedy = `${proposal && !proposal.preview ? "The worker does it when it can. To see how far it is, run" : "In a moment, run"}: beeverforge project init ${project}`;
  return (await inRepository(call, "manifest", { project, proposal }, { repo, remedy })).manifest;
}

const editSchema = z.strictObject({
  name: projectField,
  manifest: z.string().overwrite(plainText),
  replaces: z.string().max(64).optional().describe("The id of the committed manifest, if there is one"),
  replacesProposal: z
    .string()
    .max(64)
    .nullable()
    .optional()
    .describe("The id of the manifest in the open pull request, or null if there is none"),
});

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

  "project.diff": action({
    summary:
      "What project.propose would change on the base branch. It refuses the same conflicts, and changes nothing",
    role: "admin",
    input: editSchema,
    output: manifestStateSchema,
    run(call, { name, replaces = null, ...edit }) {
      loadManifest(edit.manifest);
      return manifestState(call, name, {
        ...edit,
        replaces,
        commit: false,
        preview: true,
        person: call.person.login,
      });
    },
  }),

  "project.propose": action({
    summary: "Open a pull request with a manifest, or commit it. Repeating it makes no second one",
    role: "admin",
    input: editSchema.extend({
      commit: z
        .boolean()
        .default(false)
        .describe("Put it on the branch now. On GitHub and Gitea, that merges the pull request"),
    }),
    output: manifestStateSchema,
    audit: ({ manifest: _, ...rest }) => rest,
    run(call, { name, replaces = null, ...edit }) {
      loadManifest(edit.manifest);
      return manifestState(call, name, { ...edit, replaces, person: call.person.login });
    },
  }),
};
