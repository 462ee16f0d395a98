import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { isDevcontainer, readDevcontainer } from "../../core/formats/devcontainer.ts";
import { firewallChoice, restrictOffer } from "../../core/policy/boxes/surroundings.ts";
import type { Vault } from "../../db/projects/credentials.ts";
import { imageText } from "../boxes/image-text.ts";
import { credentialValues } from "../boxes/spec.ts";
import { refuseUnusableServer } from "../passes/mcp-servers.ts";

const listed = (hosts: string[]): string => hosts.join(", ") || "no host";

function networkCheck(project: Project): Check {
  const { name, network, hosts } = project;
  const offer = restrictOffer(project);
  const message = {
    open: `Boxes reach the internet and your network${hosts.length > 0 ? `, and ${listed(hosts)}` : ""}.${offer ? ` Setup and the gates were seen to reach ${listed(offer)}.` : ""}`,
    restricted: `Boxes reach the gateway and ${listed(hosts)}.`,
    none: `Boxes reach only the gateway. Setup on the base branch reaches ${listed(hosts)}.`,
  }[network];
  const remedy = `To allow no more than that: beeverforge project restrict ${name}`;
  return { name: "network", status: "ok", message, ...(offer && { remedy }) };
}

/** The sandbox's checks, as they bear on this project. With several sandboxes, each name ends in an address. */
export function boxChecks({ name, network, firewall, dockerfile }: Project, checks: Check[]): Check[] {
  return checks.flatMap((check): Check | [] => {
    if (check.name.startsWith("box image") && dockerfile !== null) return [];
    // A sandbox does not know which project asks.
    if (!check.name.startsWith("firewall"))
      return check.remedy ? { ...check, remedy: check.remedy.replace("set PROJECT", `set ${name}`) } : check;
    if (network !== "open" && dockerfile === null) return [];
    if (check.status === "ok") return check;
    if (firewall === "required") return { ...check, remedy: firewallChoice(name) };
    const remedy = `They run all the same, since the firewall is optional. To close all but a list of hosts: beeverforge project set ${name} --network restricted`;
    return { ...check, status: "warning", remedy };
  });
}

async function credentialCheck(vault: Vault, names: string[], user: string): Promise<Check[]> {
  if (names.length === 0) return [];
  const name = `credentials for ${user}`;
  try {
    await credentialValues(vault, names, user);
    return [{ name, status: "ok", message: `${names.join(", ")}: set, and kept from the agent's box.` }];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const stored = (await vault.list()).map((it) => it.name);
    const credentials = names.filter((it) => !stored.includes(it)).slice(0, 1);
    return [{ name, status: "failed", message: error.message, remedy: error.remedy, credentials }];
  }
}

async function mcpServerChecks(vault: Vault, ports: ProjectPorts): Promise<Check[]> {
  const checks = Object.entries(ports.project.mcpServers).map(async (listed): Promise<Check> => {
    const [server, { url, credential, roles }] = listed;
    const name = `MCP server ${server}`;
    try {
      await refuseUnusableServer(vault, ports, listed);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const credentials = credential && error.hints.credential ? [credential] : [];
      return { name, status: "failed", message: error.message, remedy: error.remedy, credentials };
    }
    const way = url
      ? `The gateway calls ${url}${credential ? ` with ${credential}, which stays out of the box` : ""}.`
      : "Its command runs in the box.";
    const users = roles?.join(", ") ?? "the roles that write code";
    return { name, status: "ok", message: `${way} It is for ${users}.` };
  });
  return Promise.all(checks);
}

async function dockerfileCheck({ project, mirror }: ProjectPorts, base: string | null): Promise<Check[]> {
  const { name, dockerfile } = project;
  if (dockerfile === null || base === null) return [];
  const files = await mirror.listFiles(base);
  const check = (status: "failed" | "warning", message: string, remedy: string): Check[] => [
    { name: "box image", status, message, remedy },
  ];
  const lacking = (path: string): Check[] =>
    check(
      "failed",
      `The base branch has no ${path}.`,
      `Commit it, or name another with: beeverforge project set ${name} --dockerfile PATH`,
    );
  const built = `It is built from ${dockerfile} on the base branch.`;
  const passed: Check[] = [{ name: "box image", status: "ok", message: built }];
  if (!files.includes(dockerfile)) return lacking(dockerfile);
  if (!isDevcontainer(dockerfile)) return passed;
  try {
    const { source, notApplied } = readDevcontainer(dockerfile, await imageText(mirror, base, dockerfile));
    if ("dockerfile" in source && !files.includes(source.dockerfile)) return lacking(source.dockerfile);
    if (notApplied.length === 0) return passed;
    const remedy =
      "If the gates need one of these, put it into the Dockerfile or under setup in the manifest.";
    return check("warning", `${built} Not applied: ${notApplied.join(", ")}.`, remedy);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return check("failed", error.message, error.remedy);
  }
}

/** The network, services, credentials, MCP servers and Dockerfile of a project's boxes. It starts nothing. */
export async function surroundingsChecks(
  vault: Vault,
  ports: ProjectPorts,
  base: string | null,
): Promise<Check[]> {
  const { project } = ports;
  return [
    ...(await dockerfileCheck(ports, base)),
    ...(project.box === "container" ? [networkCheck(project)] : []),
    ...Object.entries(project.services).map(
      ([name, { image, port }]): Check => ({
        name: `service ${name}`,
        status: "ok",
        message: `Each box gets a fresh ${image} at ${name}:${port}.`,
      }),
    ),
    ...(await credentialCheck(vault, project.setupCredentials, "setup")),
    ...(await credentialCheck(vault, project.gateCredentials, "the gates")),
    ...(await mcpServerChecks(vault, ports)),
  ];
}
