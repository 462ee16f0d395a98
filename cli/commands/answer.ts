import type { Command } from "commander";
import { Refusal } from "../../core/contracts/refusal.ts";
import { makesTag } from "../../core/formats/answer-command.ts";
import { withNotes } from "../../core/formats/release-notes.ts";
import { aboutCard } from "../about-card.ts";
import { mayAsk } from "../careful-calls.ts";
import { call, show } from "../factory.ts";
import { confirmed, jsonObject, positiveNumber, readText, repeated } from "../input.ts";
import { aside } from "../output.ts";
import { renderCard } from "../render.ts";

interface Options {
  wait?: number;
  input?: { version?: unknown };
  planFile?: string;
  criterion?: string[];
}

/** The wait's input, with the edits of a plan. */
async function inputOf({ input, planFile, criterion }: Options): Promise<object> {
  const plan = planFile === undefined ? undefined : await readText(planFile, "50,000 characters");
  if (plan?.trim() === "")
    throw new Refusal(
      "invalid",
      `${planFile} is empty.`,
      "Write the plan into it, or leave --plan-file out.",
    );
  return { ...input, ...(plan && { plan }), ...(criterion && { criteria: criterion }) };
}

/** A question about a release may have changed since it was read, so a person agrees to it as it is now. */
async function agreedWait(
  project: string,
  card: number,
  option: string,
  version: unknown,
): Promise<{ job?: string; wait?: number }> {
  const { job } = await call("card.show", { project, card });
  if (!job?.wait?.options.some(({ key }) => key === option)) return {};
  aside(withNotes(job.wait.message, job.releaseNotes));
  if (!(await confirmed(`Answer ${option}, as version ${version || job.wait.proposedVersion}?`)))
    throw new Refusal(
      "invalid",
      "Nothing was answered.",
      `Add --wait ${job.wait.id} to answer this question without being asked.`,
    );
  return { job: job.id, wait: job.wait.id };
}

export function addAnswer(program: Command): void {
  aboutCard(program, "answer", "answer a card's wait")
    .argument("<option>", "one of the wait's options")
    .option("--note <text>", "for the agent, or for the record")
    .option("--commit <sha>", "refuse the answer unless the wait is about this commit")
    .option("--wait <id>", "refuse the answer unless this very wait is still open", positiveNumber)
    .option("--plan-file <file>", "with continue: the plan as you have edited it; - for standard input")
    .option("--criterion <text>", "with continue: replaces the plan's criteria; repeat it for each", repeated)
    .option("--input <json>", `more input, such as '{"version": "2.0.0"}'`, jsonObject)
    .action(async (project: string, card: number, option: string, options: Options) => {
      const asks = makesTag(option) && options.wait === undefined && mayAsk();
      const seen = asks ? await agreedWait(project, card, option, options.input?.version) : {};
      const { planFile: _, criterion: __, ...given } = options;
      const input = await inputOf(options);
      await show("answer", { project, card, option, ...given, input, ...seen }, renderCard);
    });
}
