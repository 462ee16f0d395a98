import type { z } from "zod";
import type { PassResult, PassTask } from "../../core/contracts/jobs/effect.ts";
import { canSplit, type Job, type PinnedJob } from "../../core/contracts/jobs/job.ts";
import { sizingSchema } from "../../core/contracts/jobs/verdicts.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { reviewAnswerSchema } from "../../core/formats/findings.ts";
import { asQuestion, readReport } from "../../core/formats/report.ts";
import { fill } from "../../core/formats/template.ts";
import { inert } from "../../core/formats/text.ts";
import { bullets } from "../../core/lifecycle/stage.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { EffectContext } from "../effects/handler.ts";
import { diffSoFar, repairEvidence, reviewEvidence } from "./evidence.ts";
import adjustText from "./text/adjust.md?raw";
import conflictText from "./text/conflict.md?raw";
import implementText from "./text/implement.md?raw";
import planText from "./text/plan.md?raw";
import planningText from "./text/planning.md?raw";
import repairText from "./text/repair.md?raw";
import reviewText from "./text/review.md?raw";
import sizeText from "./text/size.md?raw";
import splitText from "./text/size-split.md?raw";

const PLAN_UNITS = 50_000;

interface JobRole<R extends PassTask["role"] = PassTask["role"]> {
  /** Null for a role that may only read. Otherwise, the body of its commit's message. */
  writes: { commitBody: string } | null;
  /** It judges the work, so it gets nothing that an agent has said about it. */
  independent?: true;
  /** Its file in `text/`, filled in. */
  brief(job: PinnedJob): string;
  /** The sections that follow the ticket and the thread. */
  evidence?(context: EffectContext, task: PassTask & { role: R }): string[] | Promise<string[]>;
  answerSchema?: z.ZodType;
  /** What the job keeps of its last words. */
  read(answer: string, pass: { job: Job; result: PassResult; secrets: string[] }): Partial<PassResult>;
}

const cleaner =
  (secrets: string[]) =>
  (text: string): string =>
    redact(inert(text), secrets);

const reporting: JobRole["read"] = (answer, { job, result, secrets }) => {
  const report = readReport(answer, cleaner(secrets));
  const changedNothing = result.head === null || result.head === job.base;
  return { report: changedNothing ? asQuestion(report) : report };
};

const jobRoles: { [R in PassTask["role"]]: JobRole<R> } = {
  size: {
    writes: null,
    brief: (job) =>
      fill(sizeText, { planning: fill(planningText), split: canSplit(job) ? fill(splitText) : "" }),
    answerSchema: sizingSchema,
    read: (answer, { secrets }) => ({
      sizing: findAnswer(answer, sizingSchema, cleaner(secrets)) ?? undefined,
    }),
  },
  plan: {
    writes: null,
    brief: () => fill(planText, { planning: fill(planningText) }),
    read: (answer, { secrets }) => ({ plan: cleaner(secrets)(answer).trim().slice(0, PLAN_UNITS) }),
  },
  implement: {
    writes: { commitBody: "" },
    brief: () => fill(implementText),
    read: reporting,
  },
  repair: {
    writes: { commitBody: "Repair what the checks or the review found." },
    brief: () => fill(repairText),
    evidence: repairEvidence,
    read: reporting,
  },
  adjust: {
    writes: { commitBody: "Make the changes that were asked for." },
    brief: () => fill(adjustText),
    evidence: diffSoFar,
    read: reporting,
  },
  conflict: {
    writes: { commitBody: "Resolve the conflicts." },
    brief: () => fill(conflictText),
    evidence: (_, { conflict }) => [`## The files that conflict\n\n${bullets(conflict.paths)}`],
    read: reporting,
  },
  review: {
    writes: null,
    independent: true,
    brief: ({ ticket }) => fill(reviewText, { criteria: ticket.criteria.length }),
    evidence: reviewEvidence,
    answerSchema: reviewAnswerSchema,
    read(answer, { job, secrets }) {
      const review = findAnswer(answer, reviewAnswerSchema, cleaner(secrets));
      // An approval has to cover every criterion. A rejection stands by itself.
      return review && (review.verdict === "reject" || review.criteria.length >= job.ticket.criteria.length)
        ? { review }
        : {};
    },
  },
};

export const jobRoleOf = ({ role }: PassTask): JobRole => jobRoles[role];
