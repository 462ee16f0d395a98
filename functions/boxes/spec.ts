import type { BoxSpec, Command } from "../../core/contracts/boxes/box.ts";
import { hostSchema } from "../../core/contracts/boxes/network.ts";
import type { Manifest } from "../../core/contracts/projects/manifest.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { shortestSecret } from "../../core/policy/secrets/forms.ts";
import type { Vault } from "../../db/projects/credentials.ts";

/** A box for the factory's own checks: no agent's tools, and no way past a failed `setup`. */
export function boxSpec(
  project: Project,
  manifest: Manifest,
  at: Pick<BoxSpec, "id" | "baseBranch" | "base" | "commit">,
): BoxSpec {
  const { name, image, dockerfile, cpus, memoryMb, processes, diskMb, network, firewall, hosts, services } =
    project;
  return {
    ...at,
    project: name,
    cacheKey: project.cacheKey,
    image,
    ...(dockerfile && { dockerfile }),
    setup: manifest.setup,
    afterCheckout: manifest.after_checkout,
    ...(Object.keys(manifest.env).length > 0 && { env: manifest.env }),
    tolerateSetupFailure: false,
    tools: [],
    network: { mode: network, hosts, firewall },
    services,
    limits: { cpus, memoryMb, processes, diskMb },
  };
}

/** What an agent's box needs to reach its model: the gateway, or else the model's port, which may be the host's. */
export function wayFromBox(
  { network }: BoxSpec,
  gated: boolean,
  modelUrl: string | null,
): Pick<BoxSpec, "gateway" | "network"> {
  if (gated) return { gateway: true };
  const url = URL.parse(modelUrl ?? "");
  const entry = hostSchema.safeParse(
    `${url?.hostname}:${url?.port || (url?.protocol === "https:" ? 443 : 80)}`,
  );
  if (!url || !entry.success || network?.mode !== "open") return {};
  return { network: { ...network, hosts: [...network.hosts, entry.data] } };
}

/** Refuses a credential that is not set, or that is too short to be found and removed from output and files. */
export async function credentialValues(
  vault: Vault,
  names: string[],
  user: string,
): Promise<Record<string, string>> {
  const stored = names.length > 0 ? await vault.all() : [];
  const entry = (name: string): [string, string] => {
    const value = stored.find((it) => it.name === name)?.value;
    if (value && value.trim().length >= shortestSecret) return [name, value];
    const problem = value
      ? `has under ${shortestSecret} characters, so it cannot be kept out of logs and files`
      : "is not set";
    const remedy = `Set it with: beeverforge credential set ${name}`;
    throw new Refusal("invalid", `${name}, a credential for ${user}, ${problem}.`, remedy, {
      credential: true,
    });
  };
  return Object.fromEntries(names.map(entry));
}

/** Adds the project's credentials for `setup` and the gates to a command, as far as its box may have them. */
export async function withCredentials(
  vault: Vault,
  { setupCredentials, gateCredentials }: Project,
  command: Command,
  runs: "agent" | "gate",
): Promise<Command> {
  const env = await credentialValues(vault, setupCredentials, "setup");
  // Read for an agent too, so that a missing one is found before its pass is paid for.
  const forGates = await credentialValues(vault, gateCredentials, "the gates");
  return {
    ...command,
    ...(setupCredentials.length > 0 && { setupCredentials: { env, baseOnly: runs === "agent" } }),
    ...(runs === "gate" && { env: { ...forGates, ...command.env }, masked: gateCredentials }),
  };
}
