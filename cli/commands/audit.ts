import type { Command } from "commander";
import { actedThrough } from "../../core/contracts/people.ts";
import type { OutputOf } from "../../main/client.ts";
import { call } from "../factory.ts";
import { positiveNumber } from "../input.ts";
import { aside, print, wantsJson } from "../output.ts";
import { moment } from "../render.ts";
import { oneLine, paint } from "../style.ts";

const SHOWN = 20;

function render(entry: OutputOf<"audit.list">[number]): string {
  const { at, person, title, details, refusal } = entry;
  const who = [person, actedThrough(entry)].filter(Boolean).join(" ");
  return [
    `${paint("dim", moment(at))}  ${paint("bold", oneLine(title))}, by ${oneLine(who)}`,
    ...details.map(({ label, value }) => `  ${oneLine(`${label}: ${value}`)}`),
    ...(refusal ? [`  ${paint("red", "Refused:")} ${oneLine(refusal)}`] : []),
  ].join("\n");
}

export function addAudit(program: Command): void {
  program
    .command("audit [words...]")
    .description("show who changed what, and with which token, newest first; words narrow it")
    .option("--limit <count>", "how many entries", positiveNumber, SHOWN)
    .option("--before <id>", "only entries older than this one", positiveNumber)
    .action(async (words: string[], options: { limit: number; before?: number }) => {
      const entries = await call("audit.list", { ...options, search: words.join(" ") });
      print(entries, () => entries.map(render).join("\n") || "No entry matches.");
      if (entries.length === options.limit && !wantsJson())
        aside(`For older entries, add --before ${entries.at(-1)?.id}`);
    });
}
