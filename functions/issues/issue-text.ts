import { columnLabels, short } from "../../core/contracts/card.ts";
import { traitsOf } from "../../core/contracts/jobs/causes.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { milestones, stageTable } from "../../core/contracts/jobs/stages.ts";
import type { PersonWait } from "../../core/contracts/jobs/wait.ts";
import { answerCommand } from "../../core/formats/answer-command.ts";
import { marked } from "../../core/formats/spend.ts";
import { wakesFor } from "../../core/lifecycle/messages.ts";
import { endingNow, releaseNow } from "../../core/policy/releases/delivery.ts";
import type { IssueBoard } from "../../core/ports/tracker.ts";
import type { Card } from "../../db/board/cards.ts";
import type { IssueRow } from "../../db/providers/issues.ts";
import { quoted } from "../providers/forge-text.ts";

// What the factory writes on an issue. More people may read that than the panel, so it never holds what a command,
// or an error said, and of an agent only what it addresses to people. Names that others chose go in a code block.

function checklist(job: Job, { delivery }: Card): string {
  const complete = delivery ? delivery.state === "delivered" : job.activity.outcome === "done";
  const now =
    job.activity.outcome && complete
      ? milestones.length
      : milestones.indexOf(stageTable[job.stage].milestone);
  // Boxes that can be ticked would let readers edit the comment.
  const line = (name: string, index: number): string =>
    index < now ? `- ✓ ${name}` : index === now && !job.activity.outcome ? `- **▸ ${name}**` : `- ${name}`;
  return milestones.map(line).join("\n");
}

function facts(job: Job, { delivery }: Card): string[] {
  const { merged, head, spend } = job;
  const { outcome, sleep } = job.activity;
  const pull = job.pull.opened;
  const release = releaseNow(job, delivery);
  return [
    pull && `Pull request: ${pull.url ?? `number ${pull.number}, on the card`}`,
    sleep?.cause === "ci" && "Its checks are being watched.",
    merged && head && `Merged as ${short(head)}.`,
    release && `Release: \`${release.tag.replaceAll("`", "'")}\``,
    outcome && spend.complete && `Cost: ${marked(`$${spend.knownUsd.toFixed(2)}`, spend.estimated)}`,
  ].filter((fact) => typeof fact === "string");
}

/** Null while there is nothing to tell. */
export function progressText(card: Card, row: IssueRow, job: Job | null, link: string): string | null {
  const heading = `**BeeverForge: ${columnLabels[card.column]}** · [Open the card](${link})`;
  if (row.refused) return `${heading}\n\n${quoted(row.refused)}`;
  if (!job) return row.shownDigest === null ? null : heading;
  const ending = [job.activity.outcome && endingNow(job, card.delivery), !job.merged && row.delivered]
    .filter(Boolean)
    .join("\n");
  return [heading, checklist(job, card), ...facts(job, card), ...(ending ? [quoted(ending)] : [])].join(
    "\n\n",
  );
}

/** What a comment on the issue does while the job has this wait. */
export function effectOfReply(job: Job, { cause }: PersonWait, { listsPeople }: IssueBoard): string {
  const reply = `A reply here from somebody ${listsPeople ? "who may start work" : "with write access"}`;
  if (cause === "plan")
    return `${reply} decides. "approve" or "LGTM" alone approves the plan, and anything else sends it back with your words.`;
  if (traitsOf(cause).answeredByReply) return `${reply} is the answer, and the agent goes on with it.`;
  if (job.merged) return `${reply} is kept on the card. It answers nothing, and releases nothing.`;
  if (wakesFor(job, "issue")) return `${reply} sends the agent back to work on it. It never merges.`;
  return `${reply} is kept for the agent's next pass, and does not end this wait.`;
}

/** The wait's message stays in the panel, since it can quote a gate, `setup` or an error. `asked` is a question or a plan. */
export function waitText(
  { project, card }: Job,
  { id, cause, options }: PersonWait,
  { link, asked, reply }: { link: string; asked: string | null; reply: string },
): string {
  const commands = options.map(
    ({ key, label }) => `${answerCommand(project, card, { id, cause }, key)}  # ${label}`,
  );
  return [
    `**This needs a person: ${cause.replaceAll("_", " ")}**`,
    ...(asked ? [asked] : []),
    reply,
    `[${asked ? "Answer" : "Read why and answer"} in the panel](${link}), or run one of these.`,
    quoted(commands.join("\n")),
  ].join("\n\n");
}

/** What was `asked` stays, so that the replies below it still make sense. */
export const settledText = (link: string, asked: string | null): string =>
  [`This no longer needs a person. [Open the card](${link})`, ...(asked ? [asked] : [])].join("\n\n");
