import { sourceOf } from "../../adapters/git/bundles.ts";
import { git } from "../../adapters/git/run.ts";
import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/check.ts";
import type { Pin } from "../../core/contracts/effect.ts";
import type { Project } from "../../core/contracts/project.ts";
import type { TaskInputs } from "../../core/contracts/task.ts";
import { loadManifest } from "../../core/formats/manifest.ts";
import { gatesFor } from "../../core/policy/floor.ts";
import { listProjects, readProject } from "../../db/projects.ts";
import { boxSpec, describeEnding, gateCommand, withCredentials } from "../box-spec.ts";
import { knownSecrets } from "../effects/handler.ts";
import type { Engine } from "../engine/port.ts";
import { readOutput } from "../output.ts";
import type { Services } from "../services.ts";
import { failed, projectChecks } from "./project-checks.ts";

async function gitCheck(): Promise<Check> {
  const message = await git("/", ["--version"]);
  const [major = 0, minor = 0] = message.match(/\d+/g)?.map(Number) ?? [];
  return major > 2 || (major === 2 && minor >= 38)
    ? { name: "git", status: "ok", message }
    : {
        name: "git",
        status: "failed",
        message: `${message} cannot merge without a working tree.`,
        remedy: "Install git 2.38 or later.",
      };
}

async function installationChecks({ boxes }: Services, engine: Engine): Promise<Check[]> {
  const problem = await engine.problem();
  const answering: Check = {
    name: "sandbox",
    status: "ok",
    message: "It answers, and accepts the worker's token.",
  };
  return [
    await gitCheck().catch((error) => failed("git", error)),
    problem
      ? {
          name: "engine",
          status: "failed",
          message: problem,
          remedy: "Start it, or check INNGEST_BASE_URL and its keys.",
        }
      : {
          name: "engine",
          status: "ok",
          message: `Jobs run ${engine.handle ? "on Inngest" : "in the worker's process"}.`,
        },
    await Promise.all(boxes.map((box) => box.list())).then(
      () => answering,
      (error) => failed("sandbox", error),
    ),
  ];
}

/** Runs a draft's `setup` and all its gates on the base, in one box. */
async function tryDraft(
  services: Services,
  ports: ProjectPorts,
  { pin: { manifest, baseBranch }, base }: { pin: Pin; base: string },
  id: string,
): Promise<Check[]> {
  const { project, box, mirror } = ports;
  const spec = boxSpec(project, manifest, { id, baseBranch, base, commit: base });
  const gates = gatesFor(manifest, Object.keys(manifest.components));
  const steps = [
    { name: "setup", command: "true", timeoutMs: 60_000, blocking: true },
    ...gates.map((gate) => ({ ...gate, name: `gate ${gate.name}` })),
  ];
  const checks: Check[] = [];
  try {
    for (const [index, { name, command, timeoutMs, blocking }] of steps.entries()) {
      const gate = gateCommand(String(index), command, timeoutMs);
      await box.start(spec, await withCredentials(services.vault, project, gate, "gate"), sourceOf(mirror));
      const output = box.follow(id, String(index), new AbortController().signal);
      const { ending, tail } = await readOutput(output, await knownSecrets(services), {});
      if (ending.end === "exited" && ending.code === 0) {
        checks.push({ name, status: "ok", message: "It passes on the base." });
        continue;
      }
      const message = `${describeEnding(ending)}\n${tail}`.trim();
      checks.push({
        name,
        status: blocking ? "failed" : "warning",
        message,
        remedy: "Correct the draft or the base branch, and try again.",
      });
      if (index === 0) break;
    }
  } finally {
    await box.remove(id);
  }
  return checks;
}

export async function doctor(
  services: Services,
  engine: Engine,
  taskId: number,
  input: TaskInputs["doctor"],
): Promise<Check[]> {
  const draft = input.manifest === null ? undefined : loadManifest(input.manifest);
  async function examine(project: Project): Promise<Check[]> {
    const ports = services.portsOf(project);
    const { checks, at } = await projectChecks(services, ports, draft);
    if (!draft || !at) return checks;
    return [...checks, ...(await tryDraft(services, ports, at, `task-${taskId}`))];
  }

  const checks = await installationChecks(services, engine);
  const projects = input.project
    ? [await readProject(services.db, input.project)]
    : await listProjects(services.db);
  for (const project of projects) {
    const own = await examine(project).catch((error) => [failed("repository", error)]);
    checks.push(...own.map((check) => ({ ...check, name: `${project.name}: ${check.name}` })));
  }
  return checks;
}
