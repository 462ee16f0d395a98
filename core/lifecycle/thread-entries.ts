import type { Fact } from "../contracts/jobs/fact.ts";
import { answerable, type Job } from "../contracts/jobs/job.ts";
import type { Report } from "../contracts/jobs/verdicts.ts";
import type { Answer } from "../contracts/jobs/wait.ts";
import type { ThreadEntry } from "../contracts/thread.ts";
import { bullets } from "./stage.ts";

type Entry = Pick<ThreadEntry, "kind" | "text" | "details"> & Partial<Pick<ThreadEntry, "author" | "via">>;

const planOf = ({ assignment, ticket: { criteria, children } }: Job): Entry => ({
  kind: "plan",
  text: assignment.plan ?? "",
  details: children ? { children } : { criteria },
});

export function entriesOfAnswer({ person: author, input }: Answer, cause?: string): Entry[] {
  return input.note
    ? [{ kind: "message", author, via: "answer", text: input.note, details: { answers: cause } }]
    : [];
}

function entriesOfReport({ title, summary, caveats, replies, question }: Report, role: string): Entry[] {
  const details = { role, ...(title && { title }), caveats: caveats ?? [], replies };
  const reports = summary !== "" || details.caveats.length > 0 || replies.length > 0;
  return [
    ...(reports ? [{ kind: "report", text: summary, details } as const] : []),
    ...(question ? [{ kind: "question", text: question, details: { role } } as const] : []),
  ];
}

/** What a fact adds to its card's thread: the note of an answer, or the agent's words. */
export function entriesAfter(before: Job, fact: Fact, after: Job): Entry[] {
  const entries: Entry[] = [];
  const answered = answerable(before);
  if (fact.type === "answered" && answered?.id === fact.answer.waitId) {
    const { person, input } = fact.answer;
    if ((input.plan ?? input.criteria ?? input.children) !== undefined)
      entries.push({ ...planOf(after), author: person, via: "answer" });
    entries.push(...entriesOfAnswer(fact.answer, answered.cause));
  }
  if (fact.type === "finished" && fact.kind === "pass" && fact.key === before.open?.key) {
    const { report, sizing } = fact.result;
    const role = before.open.effect.name;
    if (report) entries.push(...entriesOfReport(report, role));
    if (sizing?.verdict === "unclear")
      entries.push({ kind: "question", text: bullets(sizing.questions ?? []), details: { role } });
  }
  const { wait } = after.activity;
  if (wait?.cause === "plan" && wait.id === after.seq) entries.push(planOf(after));
  return entries;
}
