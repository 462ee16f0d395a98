import { setTimeout as sleep } from "node:timers/promises";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Halt } from "../../core/contracts/jobs/pass.ts";
import type { McpServerSettings, Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { gatewayStandIns } from "../../core/contracts/spending/gateway.ts";
import { type McpGrant, mcpPath } from "../../core/contracts/spending/mcp-grant.ts";
import { shortestSecret } from "../../core/policy/secrets/forms.ts";
import type { McpServer } from "../../core/ports/harness.ts";
import type { Credential, Vault } from "../../db/projects/credentials.ts";
import { credentialValues } from "../boxes/spec.ts";
import { isTransient, type ProjectServices } from "../services.ts";
import type { Pass } from "./pass.ts";
import { repeating } from "./repeating.ts";

const GRANT_AGAIN_MS = 1000;

type Listed = [name: string, server: McpServerSettings];

/**
 * Any tool of a server may write, or repeat what another pass told it. So a pass that may only read, such as the
 * reviewer's, gets a server only if that names its role.
 */
const listedFor = ({ mcpServers }: Project, { role, changes }: Pass): Listed[] =>
  Object.entries(mcpServers).filter(([, { roles }]) => (roles ? roles.includes(role) : Boolean(changes)));

/** Refuses a server that a pass could not use. */
export async function refuseUnusableServer(
  vault: Vault,
  { project, box }: ProjectPorts,
  [name, { url, credential }]: Listed,
): Promise<void> {
  if (url && !box.gateway?.grantMcp)
    throw new Refusal(
      "invalid",
      `The MCP server ${name} is reached through the gateway, which ${project.box} boxes do not have.`,
      "Use another kind of box, or give the server as a command.",
    );
  if (credential) await credentialValues(vault, [credential], `the MCP server ${name}`);
}

/** The servers as the agent gets them, without their own addresses and credentials. A missing credential halts it. */
export async function mcpServersFor(services: ProjectServices, pass: Pass): Promise<McpServer[] | Halt> {
  const listed = listedFor(services.project, pass);
  try {
    for (const server of listed) await refuseUnusableServer(services.vault, services, server);
  } catch (error) {
    if (!(error instanceof Refusal && error.hints.credential)) throw error;
    return { end: "unauthorized", reason: `${error.message}\n${error.remedy}` };
  }
  const { url, token } = gatewayStandIns;
  return listed.map(([name, { command }]) =>
    command ? { name, command } : { name, url: `${url}${mcpPath}${name}`, token },
  );
}

/** A server is left out if its credential was removed in mid-pass, or replaced by one too short to mask. */
function grantOf([name, { url, credential, header }]: Listed, stored: Credential[]): McpGrant | [] {
  if (!url) return [];
  if (!credential) return { name, url, headers: {} };
  const value = stored.find((it) => it.name === credential)?.value.trim() ?? "";
  if (value.length < shortestSecret) return [];
  return { name, url, headers: header ? { [header]: value } : { authorization: `Bearer ${value}` } };
}

/**
 * Keeps the gateway supplied with a running pass's servers. The grant is repeated, since a restart of the sandbox
 * loses it and a credential may be replaced. Gives the function that ends it.
 */
export function supplyMcpServers(services: ProjectServices, pass: Pass): () => Promise<void> {
  const listed = listedFor(services.project, pass);
  const { gateway } = services.box;
  if (!listed.some(([, { url }]) => url)) return async () => {};
  const step = async (signal: AbortSignal): Promise<undefined> => {
    const stored = await services.vault.all();
    const grants = listed.flatMap((server) => grantOf(server, stored));
    await gateway?.grantMcp?.(pass.box, String(pass.key), grants, signal);
    await sleep(GRANT_AGAIN_MS, null, { signal });
  };
  return repeating(step, (error) => {
    if (!isTransient(error)) services.warn(`Granting MCP servers to the pass in ${pass.box}`, error);
  });
}
