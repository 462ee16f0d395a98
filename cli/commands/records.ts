import { type Command, InvalidArgumentError } from "commander";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { LogChunk } from "../../core/contracts/views.ts";
import { spelledOut } from "../../core/formats/text.ts";
import { aboutCard } from "../about-card.ts";
import { renderRuns, saveRuns } from "../artifacts.ts";
import { call, download, show } from "../factory.ts";
import { saveDownload } from "../files.ts";
import { logReader, untilSettled } from "../following.ts";
import { asJson, print, say, wantsJson } from "../output.ts";
import { renderDiff } from "../render.ts";
import { paint } from "../style.ts";

type Options = { job?: string; follow?: boolean; output?: string; step?: number };

const ofJob = (parent: Command, name: string, description: string): Command =>
  aboutCard(parent, name, description).option("--job <id>", "an earlier job of the card");

function stepNumber(typed: string): number {
  if (/^\d{1,9}$/.test(typed)) return Number(typed);
  throw new InvalidArgumentError("Give a step's number, as the list of artifacts shows it.");
}

function logPrinter(): (chunk: LogChunk) => void {
  let key: number | null = null;
  let unfinished = "";
  return (chunk) => {
    if (chunk.key !== key) say(paint("bold", `── ${chunk.name}`));
    key = chunk.key;
    const text = unfinished + chunk.text;
    const end = text.lastIndexOf("\n");
    if (end >= 0) say(text.slice(0, end));
    unfinished = text.slice(end + 1);
  };
}

/** The pass with this number, or the last one of this name, or the last of all. */
async function passKey(project: string, card: number, step?: string, job?: string): Promise<number> {
  if (step && /^\d{1,9}$/.test(step)) return Number(step);
  const current = (await call("card.show", { project, card })).job;
  if (job && job !== current?.id)
    throw new Refusal(
      "invalid",
      "A pass of an earlier job is named by its number.",
      `It is the seq of the pass's first fact in: beeverforge act card.journal --input '${JSON.stringify({ project, card, job })}'`,
    );
  const passes = current?.steps.filter(({ hasPrompt }) => hasPrompt) ?? [];
  const found = passes.findLast(({ name }) => name === (step ?? name));
  if (found) return found.key;
  const known = passes.map(({ key, name }) => `${key} (${name})`).join(", ");
  throw new Refusal(
    "not_found",
    `Card ${card} has no prompt${step ? ` of a step ${step}` : ""}.`,
    known
      ? `Choose one of: ${known}.`
      : "There is one once a pass has begun, for as long as its log is kept.",
  );
}

/** What a job leaves behind: its log, prompts, diff, artifacts and commits. */
export function addRecords(program: Command, card: Command): void {
  ofJob(program, "logs", "print what a card's passes and gates printed")
    .option(
      "-f, --follow",
      "go on until the card needs a person or has ended; with --json, one object a line",
    )
    .action(async (project: string, card: number, { job, follow }: Options) => {
      const all: LogChunk[] = [];
      const asData = follow ? (chunk: LogChunk) => say(asJson(chunk)) : (chunk: LogChunk) => all.push(chunk);
      const readNew = logReader({ project, card, job }, wantsJson() ? asData : logPrinter());
      await (follow && !job ? untilSettled({ project, card }, Infinity, readNew) : readNew());
      if (wantsJson() && !follow) print(all);
    });

  ofJob(card, "diff", "print a card's change").action((project: string, card: number, { job }: Options) =>
    show(
      "card.diff",
      { project, card, job },
      ({ diff }) => renderDiff(spelledOut(diff).replace(/\n$/, "")) || "It has no change yet.",
    ),
  );

  ofJob(card, "prompt", "print exactly what the agent of a pass was told")
    .argument("[step]", "a pass's name or number, as card show gives it (default: the last pass)")
    .action(async (project: string, card: number, step: string | undefined, { job }: Options) => {
      const key = await passKey(project, card, step, job);
      await show("card.prompt", { project, card, job, key }, ({ prompt }) =>
        spelledOut(prompt).replace(/\n$/, ""),
      );
    });

  ofJob(card, "artifacts", "list the files that a card's gates have left, or save them")
    .option("--step <number>", "only those of one run of a gate", stepNumber)
    .option("--output <folder>", "save them there, each run in a new folder")
    .action(async (project: string, card: number, { job, step, output }: Options) => {
      const { runs } = await call("card.artifacts", { project, card, job, key: step });
      if (output === undefined) return print({ runs }, () => renderRuns(runs));
      const saved = await saveRuns(runs, output);
      const count = `${saved.length} ${saved.length === 1 ? "file" : "files"}`;
      print({ runs, saved }, () => `${renderRuns(runs)}\nSaved ${count} in ${output}.`);
    });

  ofJob(card, "work", "save a card's unmerged commits as a git bundle")
    .option("--output <file>", "where to (default: PROJECT-CARD.bundle)")
    .action(async (project: string, card: number, { job, output = `${project}-${card}.bundle` }: Options) => {
      const { url, branch, commit } = await call("card.work", { project, card, job, inline: false });
      await saveDownload(output, await download(url));
      print(
        { file: output, branch, commit },
        () => `Saved. In a clone, run: git fetch ${output} ${branch}:${branch}`,
      );
    });
}
