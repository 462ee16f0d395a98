import { causeLabel, traitsOf } from "../../core/contracts/jobs/causes.ts";
import { isCutShort, type Job } from "../../core/contracts/jobs/job.ts";
import { comesAfter } from "../../core/contracts/jobs/stages.ts";
import { type EntryView, isFromPeople, type ThreadEntry } from "../../core/contracts/thread.ts";
import { wakesFor } from "../../core/lifecycle/messages.ts";
import type { Card } from "../../db/board/cards.ts";

/** Why no agent can be given a message now, if none can. */
function obstacle(card: Card, job: Job | null): string | null {
  if (job?.merged || card.column === "done")
    return "The job has ended or its change is merged, so no agent reads this. It is kept. Create a card for further work.";
  if (job?.ending)
    return "The job has ended, so no agent reads this now. It is kept, and the card's next job gets it.";
  if (!job) return "The agent gets this when the card starts.";
  const { wait, sleep } = job.activity;
  if (wakesFor(job, "factory")) return null;
  if (sleep) return "The agent gets this when the job goes on.";
  if (!wait) return null;
  const asks = traitsOf(wait.cause).answeredByReply ? "an answer" : `a person (${causeLabel(wait.cause)})`;
  return `The job waits for ${asks}. This is kept for the agent's next pass.`;
}

/** What would become of a message that is written now. */
export function prospectOf(card: Card, job: Job | null): string {
  const why = obstacle(card, job);
  if (why || !job) return why ?? "";
  if (comesAfter(job.stage, "implement"))
    return "The agent gets this in a new pass, and the change is then judged again.";
  return job.open?.effect.kind === "pass"
    ? "The agent is interrupted, gets this, and goes on with its work."
    : "The agent gets this with its next pass.";
}

function pendingOf(entry: ThreadEntry, card: Card, job: Job | null): string | null {
  if (entry.details.doubted) return "No agent gets this edit until a person has read the ticket.";
  if (entry.deliveredAt || !isFromPeople(entry)) return null;
  const why = obstacle(card, job);
  if (why || !job) return why;
  return isCutShort(job) || job.thread.unread
    ? "It is on its way to the agent."
    : "It is kept for the agent's next pass.";
}

export function entryView(entry: ThreadEntry, card: Card, job: Job | null): EntryView {
  const { id, kind, author, via, text, details, deliveredTo } = entry;
  return {
    ...{ id, kind, author, via, text, ...details },
    at: entry.createdAt.toISOString(),
    job: entry.jobId,
    deliveredAt: entry.deliveredAt?.toISOString() ?? null,
    deliveredTo,
    pending: pendingOf(entry, card, job),
  };
}
