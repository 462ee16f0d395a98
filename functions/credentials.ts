import type { ProjectPorts } from "../adapters/project-ports.ts";
import type { Role } from "../core/ports/harness.ts";
import type { Services } from "./services.ts";

interface PassCredentials {
  /** The role's model keys that are set. */
  keys: { name: string; pausedUntil: number | null }[];
  /** The project's further credentials, which enter the box. */
  env: Record<string, string>;
  problem: { message: string; remedy: string } | null;
}

export async function credentialsFor(
  { vault, tokenPool }: Pick<Services, "vault" | "tokenPool">,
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
  return { keys, env, problem: missing.length > 0 ? problem : null };
}

/** The harness as it runs behind the gateway, if both it and the project's kind of box can do that. */
export const behindGateway = ({ agents, box }: ProjectPorts, role: Role) =>
  (box.gateway && agents[role].gated) ?? null;

/** When the first of these keys can be used again. Null if one can now. */
export function pausedUntil(keys: PassCredentials["keys"]): number | null {
  const until = Math.min(...keys.map((key) => key.pausedUntil ?? 0));
  return keys.length > 0 && until > 0 ? until : null;
}
