import type { ProjectPorts } from "../adapters/project-ports.ts";
import type { Role } from "../core/ports/harness.ts";
import type { Credential, Vault } from "../db/credentials.ts";

interface PassCredentials {
  /** The first of the role's that is set. */
  credential: Credential | null;
  /** The project's further ones. */
  env: Record<string, string>;
  problem: { message: string; remedy: string } | null;
}

export async function credentialsFor(
  vault: Vault,
  { project, agents }: ProjectPorts,
  role: Role = "implement",
): Promise<PassCredentials> {
  const { settings, credentials } = agents[role];
  const stored = await vault.all();
  const among = (names: readonly string[]): Credential[] =>
    names.flatMap((name) => stored.filter((it) => it.name === name));
  const [credential = null] = among(credentials);
  const env = Object.fromEntries(among(project.credentials).map(({ name, value }) => [name, value]));
  const needed = credential ? [] : credentials;
  const missing =
    needed.length > 0 ? needed : project.credentials.filter((name) => !(name in env)).slice(0, 1);
  const problem = {
    message: `The ${settings.harness} harness of ${project.name} needs ${missing.join(" or ")}, which is not set.`,
    remedy: `Set it with: beeverforge credential set ${missing[0]}`,
  };
  return { credential, env, problem: missing.length > 0 ? problem : null };
}
