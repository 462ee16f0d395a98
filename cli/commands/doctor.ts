import type { Command } from "commander";
import { shellWord } from "../../core/formats/shell.ts";
import { verdictOn } from "../../core/policy/boxes/doctor-verdict.ts";
import type { InputOf, OutputOf } from "../../main/client.ts";
import { call } from "../factory.ts";
import { readManifest } from "../input.ts";
import { suggest } from "../next.ts";
import { showOffer } from "../offer.ts";
import { print, say, wantsJson } from "../output.ts";
import { withProgress } from "../progress.ts";
import { dollars, renderChecks } from "../render.ts";

/** Unless JSON is wanted, each check is printed when it is done. */
export function runChecks(input: InputOf<"doctor">, write = say): Promise<OutputOf<"doctor">> {
  return withProgress("Waiting for the worker", async (progress) => {
    const printed = new Set<string>();
    for (let report = await call("doctor", { ...input, after: 0 }); ; ) {
      const { task, finished, checks, progress: now } = report;
      // A worker that takes the task over starts it again.
      const fresh = checks.filter((check) => !printed.has(JSON.stringify(check)));
      for (const check of fresh) printed.add(JSON.stringify(check));
      progress.clear();
      if (fresh.length > 0 && !wantsJson()) write(renderChecks(fresh));
      if (finished) return report;
      if (now) progress.doing(now.doing, now.output.split("\n").at(-1));
      report = await call("doctor.result", { task, after: now?.version ?? 0 });
    }
  });
}

export function suggestRedraft(name: string, { redraft }: OutputOf<"doctor">): void {
  if (!redraft) return;
  const why = `correct the manifest, or have the agent propose a better one for up to ${dollars(redraft.maxCostUsd)}`;
  suggest(why, `project redraft ${name}`);
}

/** An image or a service that the repository names is the likelier cure, and is free. */
async function suggestCures(name: string, report: OutputOf<"doctor">): Promise<void> {
  const offer = (await call("project.init", { name }).catch(() => null))?.offer;
  if (offer) showOffer(offer);
  if (offer?.sets.length) suggest("give the boxes what is offered", `project init ${name} --accept-offer`);
  suggestRedraft(name, report);
}

async function doctor(
  project: string | undefined,
  { manifest: file, prove }: { manifest?: string; prove?: boolean },
): Promise<void> {
  const report = await runChecks({ project, prove, manifest: file && (await readManifest(file)) });
  const { checks, redraft } = report;
  const ok = checks.every(({ status }) => status !== "failed");
  const { text, unchecked } = verdictOn(checks, Boolean(prove || file));
  print({ ok, checks, unchecked, redraft }, () =>
    ["", text, "Not checked:", ...unchecked.map((it) => `  ${it}`)].join("\n"),
  );
  if (project && redraft && !wantsJson()) await suggestCures(project, report);
  if (!ok) process.exitCode = 1;
  else if (file) suggest("propose it", `project init ${project} --file ${shellWord(file)}`);
  else if (prove)
    suggest("write a card", `card create ${project} --title TITLE --body-file ticket.md --todo`);
  else if (project) suggest("run setup and the gates", `doctor ${project} --prove`);
}

export function addDoctor(program: Command): void {
  program
    .command("doctor [project]")
    .description("check the installation and its projects")
    .option("--prove", "run the project's setup and gates in a box")
    .option("--manifest <file>", "try a draft's setup and gates in a box")
    .action(doctor);
}
