import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { isLoopback } from "../../core/formats/loopback.ts";
import { type Role, roles } from "../../core/ports/harness.ts";
import { credentialsFor, wayToModel } from "../passes/credentials.ts";
import type { WorkerServices } from "../services.ts";

type Stores = Pick<WorkerServices, "vault" | "tokenPool">;

const isOnThisMachine = (url: string | null): boolean => isLoopback(URL.parse(url ?? "")?.hostname ?? "");

async function roleChecks(
  stores: Stores,
  ports: ProjectPorts,
  role: Role,
  capped: boolean,
): Promise<Check[]> {
  const { project, agents } = ports;
  const { harness, model, modelUrl } = agents[role].settings;
  const metering = `beeverforge project set ${project.name} --model-api anthropic|responses|chat`;
  const checks: Check[] = [];
  if (project.roles[role]) {
    const message = [harness, model && `with ${model}`, modelUrl && `at ${modelUrl}`]
      .filter(Boolean)
      .join(" ");
    checks.push({ name: `role ${role}`, status: "ok", message: `It is done by ${message}.` });
  }
  const { keys, env, problem, missing } = await credentialsFor(stores, ports, role);
  const { gated, around, boxEnv } = wayToModel(ports, role, env);
  if (!gated && project.box === "container" && isOnThisMachine(modelUrl)) {
    const message = `In a container, ${modelUrl} is the container itself.`;
    const remedy = "Use host.docker.internal in --model-url, and let the model listen on Docker's bridge.";
    checks.push({ name: "model", status: "warning", message, remedy });
  }
  if (problem) checks.push({ name: "credential", status: "failed", ...problem, credentials: missing });
  const names = keys.map(({ name }) => name);
  for (const name of gated ? [...names, ...Object.keys(env)].filter((it) => !(it in boxEnv)) : [])
    checks.push({
      name: "credential",
      status: "ok",
      message: `${name} is set. The gateway keeps it out of the box.`,
    });
  for (const name of [...(gated ? [] : names), ...Object.keys(boxEnv)]) {
    const message = `${name} enters the agent's box, where the agent can read it.`;
    const remedy = `Give it as few rights as you can. A model's key stays out with: ${metering}`;
    checks.push({ name: "credential", status: "warning", message, remedy });
  }
  if (around) {
    const message = `${around} takes the ${harness} harness around the gateway. Its cost is what the CLI reports, and passes that run side by side can go past the daily cap together.`;
    const remedy = "Set a limit with the model's provider too, or take that name out of --credentials.";
    checks.push({ name: "spending", status: "warning", message, remedy });
  } else if (capped && !gated) {
    const message = `The ${harness} harness does not go through the gateway, so no cap can stop its spending.`;
    checks.push({ name: "spending", status: "warning", message, remedy: `For a command, run: ${metering}` });
  }
  return checks;
}

/** Whether each role's agent has what it needs. What several roles share is said once. `capped`: a spending cap applies. */
export async function agentChecks(stores: Stores, ports: ProjectPorts, capped: boolean): Promise<Check[]> {
  const checks = (await Promise.all(roles.map((role) => roleChecks(stores, ports, role, capped)))).flat();
  return [...new Map(checks.map((check) => [`${check.name} ${check.message}`, check])).values()];
}
