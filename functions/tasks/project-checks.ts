import type { ProjectPorts } from "../../adapters/project-ports.ts";
import type { Check } from "../../core/contracts/check.ts";
import type { Pin } from "../../core/contracts/effect.ts";
import { type LoadedManifest, manifestPath } from "../../core/contracts/manifest.ts";
import { asLogin, hasRole } from "../../core/contracts/people.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { floorProblem, floorRemedy, meetsFloor } from "../../core/policy/floor.ts";
import type { Db } from "../../db/connect.ts";
import { listPeople } from "../../db/people.ts";
import { today } from "../../db/spending.ts";
import { isManifestProblem, readBase } from "../base-branch.ts";
import type { Services } from "../services.ts";
import { agentChecks } from "./agent-checks.ts";
import { hostChecks } from "./host-checks.ts";
import { surroundingsChecks } from "./surroundings-checks.ts";

export function failed(name: string, error: unknown): Check {
  return error instanceof Refusal
    ? { name, status: "failed", message: error.message, remedy: error.remedy }
    : { name, status: "failed", message: explain(error), remedy: "See the worker's log." };
}

function manifestChecks(project: string, { manifest, warnings, baseBranch }: Pin): Check[] {
  const floor: Check = meetsFloor(manifest)
    ? { name: "floor", status: "ok", message: "A test gate is declared." }
    : { name: "floor", status: "warning", message: floorProblem(project), remedy: floorRemedy(baseBranch) };
  const remedy = `Edit ${manifestPath}, or leave it as it is.`;
  return [
    ...warnings.map((message): Check => ({ name: "manifest", status: "warning", message, remedy })),
    floor,
  ];
}

async function approverChecks(db: Db, { manifest }: Pin): Promise<Check[]> {
  const approvers = (await listPeople(db)).filter((person) => hasRole(person, "approver"));
  return manifest.prod_approvers
    .map(asLogin)
    .filter((login) => !approvers.some((person) => person.login === login))
    .map((login) => ({
      name: "prod_approvers",
      status: "warning",
      message: `${login} is listed, but is no approver here.`,
      remedy: `Correct the name, or run: beeverforge person set ${login} --role approver`,
    }));
}

/** All that would stop a job and is free to find out. A repository that cannot be used is thrown. */
export async function projectChecks(
  { db, vault, tokenPool }: Services,
  ports: ProjectPorts,
  draft?: LoadedManifest,
): Promise<{ checks: Check[]; at: { pin: Pin; base: string } | null }> {
  const { project, box } = ports;
  const checks: Check[] = await hostChecks(db, ports);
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
    checks.push(...manifestChecks(project.name, at.pin), ...(await approverChecks(db, at.pin)));
  }
  const ofBox = await box.check(project.image).catch((error) => [failed("box", error)]);
  checks.push(...ofBox.filter(({ name }) => project.dockerfile === null || name !== "box image"));
  checks.push(...(await surroundingsChecks(vault, ports, at?.base ?? null)));
  const capped = (at?.pin.manifest.max_cost_usd ?? (await today(db)).capUsd) !== null;
  checks.push(...(await agentChecks({ vault, tokenPool }, ports, capped)));
  return { checks, at };
}
