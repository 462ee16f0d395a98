import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/check.ts";
import { type Role, roles } from "../../core/ports/harness.ts";
import type { Vault } from "../../db/credentials.ts";
import { credentialsFor } from "../credentials.ts";

const isLoopback = (url: string | null): boolean =>
  /^(localhost|127\..*|\[::1\])$/.test(URL.parse(url ?? "")?.hostname ?? "");

async function roleChecks(vault: Vault, ports: ProjectPorts, role: Role): Promise<Check[]> {
  const { project, agents } = ports;
  const { harness, model, modelUrl } = agents[role].settings;
  const checks: Check[] = [];
  if (project.roles[role]) {
    const message = [harness, model && `with ${model}`, modelUrl && `at ${modelUrl}`]
      .filter(Boolean)
      .join(" ");
    checks.push({ name: `role ${role}`, status: "ok", message: `It is done by ${message}.` });
  }
  if (project.box === "container" && isLoopback(modelUrl)) {
    const message = `In a container, ${modelUrl} is the container itself.`;
    const remedy = "Use host.docker.internal in --model-url, and let the model listen on Docker's bridge.";
    checks.push({ name: "model", status: "warning", message, remedy });
  }
  const { credential, problem } = await credentialsFor(vault, ports, role);
  if (problem) checks.push({ name: "credential", status: "failed", ...problem });
  else if (credential) {
    const message = `${credential.name} is set. It enters the agent's box.`;
    checks.push({ name: "credential", status: "ok", message });
  }
  return checks;
}

/** Whether each role's agent has what it needs. What several roles share is said once. */
export async function agentChecks(vault: Vault, ports: ProjectPorts): Promise<Check[]> {
  const checks = (await Promise.all(roles.map((role) => roleChecks(vault, ports, role)))).flat();
  return [...new Map(checks.map((check) => [`${check.name} ${check.message}`, check])).values()];
}
