import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Pin } from "../../core/contracts/jobs/effect.ts";
import { asLogin, hasRole } from "../../core/contracts/people.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { type LoadedManifest, manifestPath } from "../../core/contracts/projects/manifest.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { NO_PREVIEW_ADDRESS } from "../../core/formats/preview-address.ts";
import { floorProblem, floorRemedy, gatesFor, meetsFloor } from "../../core/policy/gates/floor.ts";
import { lackingProgram, usesDefaultImage } from "../../core/policy/gates/toolchains.ts";
import type { Db } from "../../db/connect.ts";
import { today } from "../../db/passes/spending.ts";
import { listPeople } from "../../db/people/people.ts";
import { isManifestProblem, readBase } from "../base/branch.ts";
import { unusedAdditions } from "../prompts/additions.ts";
import type { WorkerServices } from "../services.ts";
import { agentChecks } from "./agent-checks.ts";
import { redBaseChecks, scheduleChecks } from "./base-checks.ts";
import { cloneChecks } from "./clone-checks.ts";
import { commitChecks, exampleBranch } from "./commit-checks.ts";
import { providerChecks } from "./provider-checks.ts";
import { capsCheck } from "./spending-checks.ts";
import { boxChecks, surroundingsChecks } from "./surroundings-checks.ts";

/** For errors that bring no remedy of their own. */
const remedies = {
  git: "Install git 2.38 or later where the worker runs.",
  sandbox:
    "Check that the sandbox runs and that BEEVERFORGE_SANDBOX_URL names it, then start the factory again.",
  repository:
    "Check that the worker's user can read the repository, and that its disk has room. Deleting mirrors/ under BEEVERFORGE_HOME is harmless, and has it fetched afresh.",
  tracker: "Check that the worker can reach it, and check the project's tracker settings.",
  manifest: `Correct ${manifestPath} on the base branch.`,
  box: "Check that the sandbox runs and that its disk has room, then try again.",
};

export function failed(name: keyof typeof remedies, error: unknown): Check {
  return error instanceof Refusal
    ? { name, status: "failed", message: error.message, remedy: error.remedy }
    : { name, status: "failed", message: explain(error), remedy: remedies[name] };
}

function manifestChecks({ name }: Project, { manifest, warnings, baseBranch }: Pin): Check[] {
  const inferred = `To have one inferred: beeverforge project init ${name}`;
  const floor: Check = meetsFloor(manifest)
    ? { name: "floor", status: "ok", message: "A test gate is declared." }
    : {
        name: "floor",
        status: "warning",
        message: floorProblem(name),
        remedy: `${floorRemedy(baseBranch)}\n\n${inferred}`,
      };
  const remedy = `Edit ${manifestPath}, or leave it as it is.`;
  return [
    ...warnings.map((message): Check => ({ name: "manifest", status: "warning", message, remedy })),
    floor,
  ];
}

function previewChecks({ previews }: WorkerServices, { manifest }: Pin): Check[] {
  return manifest.preview && !previews.url
    ? [{ name: "preview", status: "warning", ...NO_PREVIEW_ADDRESS }]
    : [];
}

async function promptChecks({ mirror }: ProjectPorts, base: string): Promise<Check[]> {
  const remedy = "Correct or remove the file on the base branch.";
  const warnings = await unusedAdditions(mirror, base);
  return warnings.map((message) => ({ name: "prompts", status: "warning", message, remedy }));
}

/** Only a warning: `setup` may install it, and BEEVERFORGE_BOX_IMAGE may have it. */
function toolchainChecks(project: Project, { manifest }: Pin): Check[] {
  const gates = gatesFor(manifest, Object.keys(manifest.components)).map(({ command }) => command);
  const lacking = usesDefaultImage(project) && lackingProgram([...manifest.setup, ...gates]);
  if (!lacking) return [];
  const { program, image } = lacking;
  const message = `The manifest runs ${program}, which the built-in image does not have.`;
  const remedy = `Use one that has it: beeverforge project set ${project.name} --image ${image}`;
  return [{ name: "toolchain", status: "warning", message, remedy, image }];
}

async function approverChecks(db: Db, { manifest }: Pin): Promise<Check[]> {
  const people = await listPeople(db);
  const approvers = people.filter((person) => hasRole(person, "approver"));
  return manifest.prod_approvers
    .map(asLogin)
    .filter((login) => !approvers.some((person) => person.login === login))
    .map((login) => ({
      name: "prod_approvers",
      status: "warning",
      message: `${login} is listed, but is no approver here.`,
      remedy: `Correct the name, or run: beeverforge person ${people.some((it) => it.login === login) ? "set" : "invite"} ${login} --role approver`,
    }));
}

/** All that would stop a job and is free to find out. A repository that cannot be used is thrown. */
export async function projectChecks(
  services: WorkerServices,
  ports: ProjectPorts,
  draft?: LoadedManifest,
  onTracker?: (error: unknown) => Check,
): Promise<{ checks: Check[]; at: { pin: Pin; base: string } | null; hasBox: boolean }> {
  const [{ db, vault, tokenPool }, { project, box }] = [services, ports];
  const checks: Check[] = await providerChecks(services, ports, onTracker);
  const at = await readBase(ports, draft).catch((error) => {
    if (!isManifestProblem(error)) throw error;
    checks.push(failed("manifest", error));
    return null;
  });
  if (at) {
    checks.push({
      name: "repository",
      status: "ok",
      message: `Jobs start from ${at.pin.baseBranch} of ${project.repo}.`,
    });
    checks.push(
      ...manifestChecks(project, at.pin),
      ...previewChecks(services, at.pin),
      ...scheduleChecks(at.pin),
      ...(await redBaseChecks(db, ports, at.pin, at.base)),
      ...(await promptChecks(ports, at.base)),
      ...toolchainChecks(project, at.pin),
      ...(await approverChecks(db, at.pin)),
      ...(await commitChecks(ports, at.pin.baseBranch, await exampleBranch(ports))),
    );
  }
  const ofBox = await box.check(project.image).catch((error) => [failed("box", error)]);
  const around = [
    ...(at ? await cloneChecks(ports, at.base) : []),
    ...boxChecks(project, ofBox),
    ...(await surroundingsChecks(vault, ports, at?.base ?? null)),
  ];
  checks.push(...around);
  const caps = capsCheck(at?.pin.manifest, await today(db));
  checks.push(caps);
  checks.push(...(await agentChecks({ vault, tokenPool }, ports, caps.status === "ok")));
  return { checks, at, hasBox: around.every(({ status }) => status !== "failed") };
}
