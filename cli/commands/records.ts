import { writeFile } from "node:fs/promises";
import type { Command } from "commander";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { LogChunk } from "../../core/contracts/views.ts";
import { spelledOut } from "../../core/formats/text.ts";
import { aboutCard } from "../about-card.ts";
import { call, show } from "../factory.ts";
import { logReader, untilSettled } from "../following.ts";
import { asJson, print, say, wantsJson } from "../output.ts";
import { renderDiff } from "../render.ts";
import { paint } from "../style.ts";

type Options = { job?: string; follow?: boolean; output?: string };

const ofJob = (parent: Command, name: string, description: string): Command =>
  aboutCard(parent, name, description).option("--job <id>", "an earlier job of the card");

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

/** What a job leaves behind: its log, diff and commits. */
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

  ofJob(card, "work", "save a card's unmerged commits as a git bundle")
    .option("--output <file>", "where to (default: PROJECT-CARD.bundle)")
    .action(async (project: string, card: number, { job, output = `${project}-${card}.bundle` }: Options) => {
      const { bundle, branch, commit } = await call("card.work", { project, card, job });
      await writeFile(output, Buffer.from(bundle, "base64"), { flag: "wx" }).catch((error) => {
        throw new Refusal(
          "conflict",
          `${output} was not written: ${explain(error)}`,
          "Name a new file with --output.",
        );
      });
      print(
        { file: output, branch, commit },
        () => `Saved. In a clone, run: git fetch ${output} ${branch}:${branch}`,
      );
    });
}
