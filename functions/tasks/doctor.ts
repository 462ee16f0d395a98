import { git } from "../../adapters/git/run.ts";
import { tokensOf } from "../../adapters/places.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import type { Proof } from "../../core/contracts/projects/redraft.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { TaskInputs, TaskResults } from "../../core/contracts/work.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { isSetUp } from "../../core/policy/boxes/doctor-verdict.ts";
import type { Box } from "../../core/ports/box.ts";
import { pickupHold } from "../../db/board/pickup.ts";
import type { Db } from "../../db/connect.ts";
import { listProjects, readProject } from "../../db/projects/projects.ts";
import type { Engine } from "../engine/port.ts";
import { manifestTextAt } from "../onboarding/manifest-home.ts";
import type { WorkerServices } from "../services.ts";
import { commandChecks } from "./command-checks.ts";
import { reporter } from "./progress.ts";
import { failed, projectChecks } from "./project-checks.ts";
import { type ProofHooks, prove } from "./prove.ts";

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

/** For an installation with one sandbox, which is asked for its boxes of each kind. */
export const onlySandboxChecks = (kinds: Pick<Box, "list">[]): Promise<Check[]> =>
  Promise.all(kinds.map((box) => box.list())).then(
    () => [{ name: "sandbox", status: "ok", message: "It answers, and accepts the worker's token." }],
    (error) => [failed("sandbox", error)],
  );

async function installationChecks({ sandboxChecks }: WorkerServices, engine: Engine): Promise<Check[]> {
  const problem = await engine.problem();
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
    ...(await sandboxChecks()),
  ];
}

async function pickupChecks(db: Db, project: Project): Promise<Check[]> {
  const hold = await pickupHold(db, project);
  if (hold === null) return [];
  const remedy = `Cards wait in To do until that is lifted. See: beeverforge card list ${project.name}`;
  return [{ name: "pickup", status: "warning", message: `No card starts now. ${hold}`, remedy }];
}

const noProject: Check = {
  name: "projects",
  status: "warning",
  message: "There is none, so no card can run.",
  remedy: "To begin, run: beeverforge project add NAME REPO",
};

export async function doctor(
  services: WorkerServices,
  engine: Engine,
  taskId: number,
  input: TaskInputs["doctor"],
): Promise<TaskResults["doctor"]> {
  let proof: Proof | undefined;
  const draft = input.manifest === null ? undefined : loadManifest(input.manifest);
  const progress = reporter(services.db, taskId);

  async function examine(project: Project): Promise<void> {
    const add = (check: Check): number =>
      progress.checks.push({ ...check, name: `${project.name}: ${check.name}` });
    function failure(part: "repository" | "tracker" | "box", error: unknown): Check {
      const isToken = part !== "box" && error instanceof Refusal && error.hints.credential;
      return {
        ...failed(part, error),
        ...(isToken && { credentials: [...new Set(tokensOf(services.registry, project))] }),
      };
    }
    let part: "repository" | "box" = "repository";
    try {
      progress.doing(`Checking ${project.name}`);
      const ports = services.portsOf(project, "impatient");
      const { checks, at, hasBox } = await projectChecks(services, ports, draft, (error) =>
        failure("tracker", error),
      );
      // A project is added before it has a manifest, but no card gets past a missing test gate.
      for (const check of checks)
        add(check.name === "floor" && check.status === "warning" ? { ...check, status: "failed" } : check);
      (await pickupChecks(services.db, project)).forEach(add);
      part = "box";
      if (at && hasBox) {
        progress.doing(`Looking for the agent of ${project.name}`);
        // Where setup fails, the proof still has to run, since it says why.
        const found = await commandChecks(services, ports, at, `task-${taskId}-agent`).catch((error) => [
          failed("box", error),
        ]);
        found.forEach(add);
      }
      if (!at || !(draft || input.prove)) return;
      const faults = checks.flatMap(({ name, status, message }) =>
        name === "floor" && status !== "ok" ? { name, output: message } : [],
      );
      const manifest = input.manifest ?? (await manifestTextAt(ports, at.base));
      const hooks: ProofHooks = { fault: (it) => faults.push(it) };
      const tried = { ...at, draft: input.manifest };
      for await (const check of prove(services, ports, tried, `task-${taskId}`, progress, hooks)) add(check);
      const hasRun = faults.some(({ name }) => name === "setup") || isSetUp(progress.checks);
      if (manifest !== null && hasRun)
        proof = { manifest, baseBranch: at.pin.baseBranch, base: at.base, tried: input.box ?? {}, faults };
    } catch (error) {
      add(failure(part, error));
    }
  }

  try {
    progress.doing("Checking the installation");
    progress.checks.push(...(await installationChecks(services, engine)));
    progress.checks.push(...(await services.addonChecks()));
    const projects = input.project
      ? [await readProject(services.db, input.project)]
      : await listProjects(services.db);
    if (projects.length === 0) progress.checks.push(noProject);
    for (const project of projects) await examine({ ...project, ...input.box });
    return { checks: progress.checks, proof };
  } finally {
    progress.close();
  }
}
