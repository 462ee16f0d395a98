import { personsPull } from "../../../core/contracts/jobs/job.ts";
import type { ThreadEntry, Via } from "../../../core/contracts/thread.ts";
import { redact } from "../../../core/policy/secrets/secrets.ts";
import { readJournal } from "../../../db/jobs/journal.ts";
import { referenceOf } from "../../../db/providers/issues.ts";
import { readThread } from "../../../db/thread/entries.ts";
import { agentsWords } from "../../providers/forge-text.ts";
import { repliesIn } from "../../providers/replies.ts";
import { knownSecrets } from "../../services.ts";
import type { EffectContext } from "../handler.ts";

/** The number of the fact at which the job last began to write its pull request. All that was said before is answered. */
async function lastPublishedAt({ db, job }: EffectContext): Promise<number> {
  const keys = (await readJournal(db, job.id)).flatMap(({ fact }) =>
    fact.type === "finished" && fact.kind === "publish" && fact.result.end === "published" ? fact.key : [],
  );
  return keys.at(-1) ?? 0;
}

/** One comment for all those from one place that the agent has dealt with and not replied to. */
function outcomeFor(
  { job }: EffectContext,
  recent: ThreadEntry[],
  via: Via,
  secrets: string[],
): { key: string; text: string } | null {
  const replied = recent.flatMap(({ details }) => details.replies ?? []).filter(({ text }) => text !== "");
  const left = recent.filter(
    (it) =>
      it.kind === "message" &&
      it.via === via &&
      !it.details.answers &&
      (it.seq ?? 0) <= job.thread.settledAt &&
      !replied.some(({ id }) => id === String(it.id)),
  );
  const [first] = left;
  if (!first || !job.pull.opened) return null;
  const comments = `${left.length} ${left.length === 1 ? "comment" : "comments"}`;
  const result =
    job.head === job.pull.opened.head
      ? `The agent read ${comments}, and changed nothing.`
      : `The agent worked on ${comments}. The result is ${job.head}, and it passed the gates.`;
  const summary = recent
    .filter(({ kind, id, text }) => kind === "report" && id > first.id && text !== "")
    .map(({ text }) => text)
    .join("\n\n");
  // In a person's pull request, the comment on the push has these words.
  const isTold = personsPull(job) !== null && job.head !== job.pull.opened.head;
  const words = isTold ? "" : summary && `\n\nIn its own words:\n\n${agentsWords(redact(summary, secrets))}`;
  return { key: `outcome ${job.id} ${first.id}`, text: result + words };
}

/** Answers the comments that the agent has dealt with since its pull request was last written. */
export async function answerComments(context: EffectContext, number: number): Promise<void> {
  const { db, job, tracker } = context;
  const { site } = context.forge;
  if (!site && !tracker.board) return;
  const [thread, since, secrets] = await Promise.all([
    readThread(db, job.project, job.card),
    lastPublishedAt(context),
    knownSecrets(context),
  ]);
  const from = ({ kind }: ThreadEntry): number =>
    Math.max(since, kind === "report" ? (personsPull(job)?.droppedAt ?? 0) : 0);
  const recent = thread.filter((entry) => entry.jobId === job.id && (entry.seq ?? 0) > from(entry));

  const here = `pull ${number} `;
  for (const { key, text, to } of repliesIn(recent, thread, "pull", secrets)) {
    // The comment may be on the pull request of an earlier job.
    if (site?.reply && to.origin?.startsWith(here))
      await site.reply(number, key, text, to.origin.slice(here.length));
    else await site?.comment(number, key, text);
  }
  const onPull = outcomeFor(context, recent, "pull", secrets);
  if (onPull) await site?.comment(number, onPull.key, onPull.text);
  // Replies on the issue do not wait for a pull request: see `showCard`.
  const onIssue = outcomeFor(context, recent, "issue", secrets);
  if (onIssue)
    await tracker.board?.comment(await referenceOf(db, job.project, job.card), onIssue.key, onIssue.text);
}
