import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { KeyState } from "../../core/policy/spending/pass-end.ts";
import type { Harness, Role } from "../../core/ports/harness.ts";
import type { WorkerServices } from "../services.ts";

interface PassCredentials {
  /** The role's model keys that are set. */
  keys: KeyState[];
  /** The project's further credentials, which enter the box. */
  env: Record<string, string>;
  /** Names of which one has to be set before a pass can start. */
  missing: string[];
  problem: { message: string; remedy: string } | null;
}

export async function credentialsFor(
  { vault, tokenPool }: Pick<WorkerServices, "vault" | "tokenPool">,
  { project, agents }: ProjectPorts,
  role: Role,
): Promise<PassCredentials> {
  const { settings, credentials } = agents[role];
  const keys = await tokenPool.keys(credentials);
  const further = (await vault.all()).filter(({ name }) => project.credentials.includes(name));
  const env = Object.fromEntries(further.map(({ name, value }) => [name, value]));
  const needed = keys.length > 0 ? [] : credentials;
  const missing =
    needed.length > 0 ? needed : project.credentials.filter((name) => !(name in env)).slice(0, 1);
  const problem = {
    message: `The ${settings.harness} harness of ${project.name} needs ${missing.join(" or ")}, which is not set.`,
    remedy: `Set it with: beeverforge credential set ${missing[0]}`,
  };
  return { keys, env, missing: [...missing], problem: missing.length > 0 ? problem : null };
}

interface Way {
  /** The harness as it runs behind the gateway. Null if it, its credentials or the kind of box rule that out. */
  gated: Harness | null;
  /** The credential that takes it around the gateway, if one does. */
  around?: string;
  /** The further credentials that enter the box. The gateway applies the others, as `headers` and `url`. */
  boxEnv: Record<string, string>;
  headers?: Record<string, string>;
  url?: string;
}

/** How a role's requests get to its model, given the project's further credentials. */
export function wayToModel({ agents, box }: ProjectPorts, role: Role, env: Record<string, string>): Way {
  const gated = (box.gateway && agents[role].gated) ?? null;
  const route = gated && agents[role].harness.route?.(env);
  if (!route) return { gated, boxEnv: env };
  if ("around" in route) return { gated: null, boxEnv: env, ...route };
  const { taken, ...applied } = route;
  const boxEnv = Object.fromEntries(Object.entries(env).filter(([name]) => !taken.includes(name)));
  return { gated, boxEnv, ...applied };
}
