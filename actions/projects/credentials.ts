import { z } from "zod";
import { signingKeyRefusal } from "../../adapters/git/committer.ts";
import { readSigningKey } from "../../adapters/git/signing-key.ts";
import { tokensOf } from "../../adapters/places.ts";
import { roleAgents } from "../../adapters/role-agents.ts";
import {
  credentialNameSchema,
  defaultProjectSettings,
  mcpCredentialsOf,
} from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { inFamily } from "../../core/policy/spending/key-families.ts";
import { wakeStranded } from "../../db/jobs/stranded.ts";
import { listProjects } from "../../db/projects/projects.ts";
import { requestPoll } from "../../db/providers/polls.ts";
import { action, type Call, nothing } from "../action.ts";
import { WEBHOOK_SECRET } from "../http/webhooks.ts";

/** A broken add-on must not keep a key from being set. */
function unlessBroken(names: () => readonly string[]): readonly string[] {
  try {
    return names();
  } catch {
    return [];
  }
}

/** The names that some harness or project asks for. */
async function namesInUse({ db, registry }: Call): Promise<string[]> {
  const settings = { ...defaultProjectSettings, command: "true" };
  const ofHarnesses = registry
    .all("harness")
    .flatMap((harness) => unlessBroken(() => harness(settings).credentials));
  const ofProjects = (await listProjects(db)).flatMap((project) => [
    ...project.credentials,
    ...mcpCredentialsOf(project),
    ...(project.signingKey ? [project.signingKey] : []),
    ...unlessBroken(() => tokensOf(registry, project)),
    ...unlessBroken(() =>
      Object.values(roleAgents(registry, project)).flatMap(({ credentials }) => credentials),
    ),
  ]);
  const ofProviders = [...registry.profiles.values()].flatMap(({ credentials = [] }) => credentials);
  return [...new Set([...ofHarnesses, ...ofProviders, WEBHOOK_SECRET, ...ofProjects])];
}

export async function refuseUnfitKey(name: string, value: string, field: string): Promise<void> {
  const key = await readSigningKey(value);
  if (typeof key !== "string") return;
  const { message, remedy } = signingKeyRefusal(name, key);
  throw new Refusal("invalid", message, remedy).at(field);
}

const versionField = z.iso
  .datetime()
  .optional()
  .describe("Its updatedAt, as listed. It is refused if the credential has been set since");

const isStale = (version: string | undefined, updatedAt: Date): boolean =>
  version !== undefined && Date.parse(version) !== updatedAt.getTime();

const changedSince = (name: string): Refusal =>
  new Refusal(
    "conflict",
    `${name} has been given another value meanwhile.`,
    "That value was kept. Try again if you still mean it.",
  );

export const credentialActions = {
  "credential.set": action({
    summary: "Store a model key or a token, encrypted",
    role: "admin",
    input: z.strictObject({
      name: credentialNameSchema,
      value: z
        .string()
        .trim()
        .min(1, "It is empty")
        .max(20_000)
        .overwrite((value) => value.replaceAll("\r\n", "\n"))
        .regex(/^(?:[^\0\r\n]*|-----BEGIN [^\0\r]*-----)$/, "It has to be one line, or a private key"),
      replace: z
        .boolean()
        .default(true)
        .describe("With false, it is refused if the name already has another value"),
      version: versionField,
    }),
    output: z.object({ name: z.string(), warning: z.string().nullable() }),
    audit: ({ name }) => ({ name }),
    async run(call, { name, value, replace, version }) {
      if ((await listProjects(call.db)).some((it) => it.signingKey === name))
        await refuseUnfitKey(name, value, "value");
      await call.vault.set(name, value, (updatedAt) => {
        if (!replace)
          throw new Refusal(
            "conflict",
            `There is already a credential ${name}, with another value.`,
            "Choose another name, or replace it.",
          ).at("replace");
        if (isStale(version, updatedAt)) throw changedSince(name).at("replace");
      });
      // A project that was waiting for it need not wait for its next poll.
      for (const project of (await listProjects(call.db)).filter((it) =>
        [it.signingKey, ...unlessBroken(() => tokensOf(call.registry, it))].includes(name),
      )) {
        await requestPoll(call.db, project.name);
        await wakeStranded(call.db, project.name, `${name} was replaced`);
      }
      const used = await namesInUse(call);
      const warning = `Nothing uses ${name} yet. Names in use: ${used.join(", ")}. To give it to a project's agent: beeverforge project set PROJECT --credentials ${name}`;
      return { name, warning: used.some((family) => inFamily(name, family)) ? null : warning };
    },
  }),

  "credential.list": action({
    summary: "The names of the stored credentials",
    role: "admin",
    input: nothing,
    output: z.array(
      z.object({ name: z.string(), updatedAt: z.iso.datetime(), pausedUntil: z.iso.datetime().nullable() }),
    ),
    run: async ({ vault }) =>
      (await vault.list()).map(({ name, updatedAt, pausedUntil }) => ({
        name,
        updatedAt: updatedAt.toISOString(),
        pausedUntil: pausedUntil && pausedUntil > new Date() ? pausedUntil.toISOString() : null,
      })),
  }),

  "credential.names": action({
    summary: "The names that some harness, forge or project looks for",
    role: "admin",
    input: nothing,
    output: z.array(z.string()),
    run: namesInUse,
  }),

  "credential.remove": action({
    summary: "Delete a credential",
    role: "admin",
    input: z.strictObject({ name: credentialNameSchema, version: versionField }),
    output: z.object({ removed: z.string() }),
    audit: ({ name }) => ({ name }),
    async run({ vault }, { name, version }) {
      const removed = await vault.remove(name, (updatedAt) => {
        if (isStale(version, updatedAt)) throw changedSince(name);
      });
      if (removed) return { removed: name };
      throw new Refusal(
        "not_found",
        `There is no credential ${name}.`,
        "See them with: beeverforge credential list",
      );
    },
  }),
};
