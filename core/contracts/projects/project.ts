import { z } from "zod";
import { roles } from "../../ports/harness.ts";
import { firewallModes, hostSchema, networkModes, servicesSchema } from "../boxes/network.ts";
import { protocolSchema } from "../spending/gateway.ts";

export const projectNameSchema = z
  .string()
  .trim()
  .regex(/^[a-z0-9][a-z0-9_-]{0,49}$/, "Use up to 50 lower-case letters, digits, - and _, such as my-shop");

/** A credential is named like the environment variable that carries it, in any case. */
export const credentialNameSchema = z
  .string()
  .regex(/^[A-Za-z][\w-]{0,99}$/, "Use letters, digits and _, such as ANTHROPIC_API_KEY")
  .overwrite((name) => name.toUpperCase().replaceAll("-", "_"));

const text = z.string().trim().min(1);
const httpUrl = z.url({ protocol: /^https?$/, error: "Use an address that starts with http:// or https://" });

const roleSchema = z
  .strictObject({
    harness: text,
    command: text,
    model: text,
    modelUrl: httpUrl,
    modelApi: protocolSchema,
    credential: credentialNameSchema,
  })
  .partial();

/** What only an administrator may change. It is kept out of the manifest, which an agent can edit. */
export const projectSettingsSchema = z.strictObject({
  repo: text,
  box: text,
  /** An add-on's `box_runner`. Null is the installation's own sandbox. */
  runner: text.nullable(),
  image: text.nullable(),
  /** A path in the repository. The image is built from it, as it is on the base branch. */
  dockerfile: text
    .overwrite((path) => path.replace(/^(\.\/)+/, ""))
    .regex(/^(?![/:]|(.*\/)?\.\.(\/|$))[^\0\n]+$/, "Give a path inside the repository, such as ci/Dockerfile")
    .nullable(),
  harness: text,
  command: text.nullable(),
  model: text.nullable(),
  modelUrl: httpUrl.nullable(),
  /** What the command harness speaks to its model. With it, the command goes through the gateway. */
  modelApi: protocolSchema.nullable(),
  /** Roles whose agent differs from the one above. */
  roles: z.partialRecord(z.enum(roles), roleSchema),
  /** Whether the tech-lead explains a stopped job without being asked. */
  diagnosis: z.boolean(),
  productRole: z.boolean(),
  /** The most that one pass of the tech-lead or the product role may cost. */
  roleMaxCostUsd: z.number().positive(),
  /** Credentials that every pass gets as environment variables, beside the harness's own. */
  credentials: z.array(credentialNameSchema),
  /** Credentials that only `setup` gets, and those that only gates get. No agent's box has either. */
  setupCredentials: z.array(credentialNameSchema),
  gateCredentials: z.array(credentialNameSchema),
  tracker: text,
  forge: text,
  forgeUrl: httpUrl.nullable(),
  /** The stored credential that reaches the forge, if not the one that its kind usually has. */
  forgeCredential: credentialNameSchema.nullable(),
  /** A GitHub App's id. The credential is then its private key. */
  githubApp: z
    .string()
    .trim()
    .regex(/^[\w.]+$/, "Give the App ID or the Client ID")
    .nullable(),
  mergeMethod: z.enum(["squash", "merge", "rebase"]).nullable(),
  /** Hosts beside the forge's own where a red status's link may be read as its log. */
  ciLogHosts: z.array(
    z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[^\s/]+$/, "Give a host, such as ci.example.com"),
  ),
  /** Accounts of programs, whose comments on pull requests start nothing. */
  ignoreCommentsFrom: z.array(text.toLowerCase()),
  /** For issues that are kept somewhere else than the code. */
  trackerRepo: text.nullable(),
  trackerUrl: httpUrl.nullable(),
  trackerCredential: credentialNameSchema.nullable(),
  maxWaitingPullRequests: z.int().min(1),
  network: z.enum(networkModes),
  firewall: z.enum(firewallModes),
  /** What a `restricted` box may reach, and the ports of the host that an `open` one may. */
  hosts: z.array(hostSchema),
  /** What `setup` and the gates reached on the untouched base. Null until the box has been proved. */
  learnedHosts: z.array(hostSchema).nullable(),
  services: servicesSchema,
  cpus: z.number().positive(),
  memoryMb: z.int().min(64),
  processes: z.int().min(16),
  diskMb: z.int().min(16),
});
export type ProjectSettings = z.infer<typeof projectSettingsSchema>;

export const defaultProjectSettings: Omit<ProjectSettings, "repo"> = {
  box: "container",
  runner: null,
  image: null,
  dockerfile: null,
  harness: "claude_code",
  command: null,
  model: null,
  modelUrl: null,
  modelApi: null,
  roles: {},
  diagnosis: true,
  productRole: false,
  roleMaxCostUsd: 2,
  credentials: [],
  setupCredentials: [],
  gateCredentials: [],
  tracker: "local",
  forge: "local",
  forgeUrl: null,
  forgeCredential: null,
  githubApp: null,
  mergeMethod: null,
  ciLogHosts: [],
  ignoreCommentsFrom: [],
  trackerRepo: null,
  trackerUrl: null,
  trackerCredential: null,
  maxWaitingPullRequests: 5,
  network: "open",
  firewall: "required",
  hosts: [],
  learnedHosts: null,
  services: {},
  cpus: 2,
  memoryMb: 4096,
  processes: 2048,
  diskMb: 10_240,
};

export interface Project extends ProjectSettings {
  name: string;
  /** See `cacheKeyOf`. It is no setting, and is never shown. */
  cacheKey?: string;
  /** Credentials that stand in for the stored ones while a project is checked. A saved project never has any. */
  trialSecrets?: { name: string; encrypted: string }[];
}
