import type { Job } from "../../core/contracts/jobs/job.ts";
import type { PersonWait } from "../../core/contracts/jobs/wait.ts";
import type { ThreadEntry } from "../../core/contracts/thread.ts";
import { bullets } from "../../core/lifecycle/stage.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { agentsWords } from "../providers/forge-text.ts";

const keyOf = (job: string | null, wait: number | null): string => `asks ${job} ${wait}`;

/** The key of the comment that shows a question or a plan. Two with the same text get a comment each. */
export const askingKey = (job: Job, wait: PersonWait): string => keyOf(job.id, wait.id);

/** The question or the plan that belongs in the comment with this key, as the agent's words. */
export function askedUnder(key: string, thread: ThreadEntry[], secrets: string[]): string | null {
  const entry = thread.findLast(
    ({ kind, jobId, seq }) => (kind === "question" || kind === "plan") && keyOf(jobId, seq) === key,
  );
  if (!entry) return null;
  const { criteria = [], children = [] } = entry.details;
  const parts = children.length
    ? children.map(({ title, body }, index) => `${index + 1}. ${title}\n${body}`.trim())
    : [entry.text, criteria.length > 0 && `Criteria:\n${bullets(criteria)}`];
  const text = parts.filter(Boolean).join("\n\n");
  if (!text) return "The agent did not say what its plan is.";
  const verb = entry.kind === "question" ? "asks" : children.length ? "proposes a split" : "proposes a plan";
  return `The agent ${verb}, in its own words:\n\n${agentsWords(redact(text, secrets))}`;
}
