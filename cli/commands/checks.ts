import type { Command } from "commander";
import { call } from "../factory.ts";
import { readText } from "../input.ts";
import { aside, print, wantsJson } from "../output.ts";
import { renderChecks } from "../render.ts";

const MANIFEST_LIMIT = "256 KB";

async function checkTicket(file: string, _: object, command: Command): Promise<void> {
  const { parseTicket } = await import("../../core/formats/ticket.ts");
  print(command, parseTicket(await readText(file)), ({ objective, criteria, dependsOn }) =>
    [
      `Objective: ${objective || "none found; the card's title will do"}`,
      criteria.length > 0 ? "Criteria:" : "Criteria: none found; the sizing pass proposes some",
      ...criteria.map((criterion, index) => `  ${index + 1}. ${criterion}`),
      `Depends on: ${dependsOn.map((card) => `#${card}`).join(", ") || "nothing"}`,
    ].join("\n"),
  );
}

async function checkManifest(file: string, _: object, command: Command): Promise<void> {
  const { loadManifest } = await import("../../core/formats/manifest.ts");
  const { floorProblem, floorRemedy, gatesFor, meetsFloor } = await import("../../core/policy/floor.ts");
  const { manifest, warnings } = loadManifest(await readText(file, MANIFEST_LIMIT));
  if (!meetsFloor(manifest))
    warnings.push(
      `${floorProblem("The manifest")}\n${floorRemedy(manifest.base_branch ?? "the base branch")}`,
    );
  const gates = gatesFor(manifest, Object.keys(manifest.components)).map(({ name }) => name);
  print(command, { manifest, warnings }, () =>
    [
      `The manifest is valid. Gates: ${gates.join(", ") || "none"}. merge_policy: ${manifest.merge_policy}.`,
      ...warnings.map((warning) => `Warning: ${warning}`),
    ].join("\n"),
  );
}

async function doctor(
  project: string | undefined,
  options: { manifest?: string },
  command: Command,
): Promise<void> {
  const manifest = options.manifest && (await readText(options.manifest, MANIFEST_LIMIT));
  let report = await call("doctor", { project, manifest });
  while (!report.finished) {
    if (!wantsJson(command)) aside("Still checking…");
    report = await call("doctor.result", { task: report.task });
  }
  const ok = report.checks.every(({ status }) => status !== "failed");
  print(command, { ok, checks: report.checks }, ({ checks }) => renderChecks(checks));
  if (!ok) process.exitCode = 1;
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
  program
    .command("doctor [project]")
    .description("check the installation and its projects")
    .option("--manifest <file>", "try a draft's setup and gates in a box")
    .action(doctor);
}
