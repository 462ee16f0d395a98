import type { Command } from "commander";
import { readManifest, readText } from "../input.ts";
import { print } from "../output.ts";
import { paint } from "../style.ts";

async function checkTicket(file: string): Promise<void> {
  const { parseTicket } = await import("../../core/formats/tickets/ticket.ts");
  const { baseBranchesOf, baseBranchNote } = await import("../../core/formats/tickets/base-branch.ts");
  const body = await readText(file);
  const [baseBranch] = baseBranchesOf(body);
  print(
    { ...parseTicket(body), baseBranch },
    ({ objective, criteria, dependsOn, dependsOnIssues, remarks }) =>
      [
        `Objective: ${objective || "none found; the card's title will do"}`,
        criteria.length > 0 ? "Criteria:" : "Criteria: none found; the sizing pass proposes some",
        ...criteria.map((criterion, index) => `  ${index + 1}. ${criterion}`),
        `Depends on: ${dependsOn.map((card) => `#${card}`).join(", ") || "nothing"}`,
        ...dependsOnIssues.map(
          (issue) => `Depends on ${issue}, if that is an issue of the project's tracker`,
        ),
        ...(baseBranch ? [baseBranchNote(body)] : []),
        ...remarks.map((remark) => `${paint("yellow", "Note:")} ${remark}`),
      ].join("\n"),
  );
}

async function checkManifest(file: string): Promise<void> {
  const { loadManifest } = await import("../../core/formats/manifest/manifest.ts");
  const { floorProblem, floorRemedy, gatesFor, meetsFloor } = await import(
    "../../core/policy/gates/floor.ts"
  );
  const { manifest, warnings } = loadManifest(await readManifest(file));
  if (!meetsFloor(manifest))
    warnings.push(
      `${floorProblem("The manifest")}\n${floorRemedy(manifest.base_branch ?? "the base branch")}`,
    );
  const gates = gatesFor(manifest, Object.keys(manifest.components)).map(({ name }) => name);
  print({ manifest, warnings }, () =>
    [
      `The manifest is valid. Gates: ${gates.join(", ") || "none"}. merge_policy: ${manifest.merge_policy}.`,
      ...warnings.map((warning) => `${paint("yellow", "Warning:")} ${warning}`),
    ].join("\n"),
  );
}

export function addChecks(program: Command, card: Command): void {
  card
    .command("check <file>")
    .description("show what the factory finds in a ticket; needs no running factory")
    .action(checkTicket);
  program
    .command("manifest")
    .description("a project's .beeverforge/project.yaml")
    .command("check <file>")
    .description("check a manifest; needs no running factory")
    .action(checkManifest);
}
