import type { z } from "zod";
import type { PassResult, PassTask } from "../../core/contracts/jobs/effect.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { reviewSchema, sizingSchema } from "../../core/contracts/jobs/verdicts.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { asQuestion, readReport } from "../../core/formats/report.ts";
import { bullets } from "../../core/lifecycle/stage.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { EffectContext } from "../effects/handler.ts";
import { repairBrief, reviewBrief, sizingBrief } from "./briefs.ts";

const PLAN_UNITS = 50_000;

interface JobRole<R extends PassTask["role"] = PassTask["role"]> {
  /** Null for a role that may only read. Otherwise, what the subject of its commit starts with. */
  writes: { commitPrefix: string } | null;
  /** It judges the work, so it gets nothing that an agent has said about it. */
  independent?: true;
  brief(context: EffectContext, task: PassTask & { role: R }): string | Promise<string>;
  answerSchema?: z.ZodType;
  /** What the job keeps of its last words. */
  read(answer: string, pass: { job: Job; result: PassResult; secrets: string[] }): Partial<PassResult>;
}

const reporting: JobRole["read"] = (answer, { job, result, secrets }) => {
  const report = readReport(answer, (text) => redact(text, secrets));
  const changedNothing = (result.head ?? job.head) === job.base;
  return { report: changedNothing ? asQuestion(report) : report };
};

const jobRoles: { [R in PassTask["role"]]: JobRole<R> } = {
  size: {
    writes: null,
    brief: sizingBrief,
    answerSchema: sizingSchema,
    read: (answer) => ({ sizing: findAnswer(answer, sizingSchema) ?? undefined }),
  },
  plan: {
    writes: null,
    brief: () =>
      "Plan how to build the ticket below. Read the code as you need. Change nothing.\nAnswer with the plan alone: the steps, the files, and the tests that will show it works.",
    read: (answer) => ({ plan: answer.trim().slice(0, PLAN_UNITS) }),
  },
  implement: {
    writes: { commitPrefix: "" },
    brief: () => "Build the ticket below in the workspace.",
    read: reporting,
  },
  repair: { writes: { commitPrefix: "Repair: " }, brief: repairBrief, read: reporting },
  adjust: {
    writes: { commitPrefix: "Adjust: " },
    brief: () =>
      "The workspace holds a change for the ticket below. Act on the entries of the thread that are marked as new.",
    read: reporting,
  },
  conflict: {
    writes: { commitPrefix: "Resolve conflicts: " },
    brief: (_, { conflict }) =>
      `The change for the ticket below was merged with newer commits, and these files conflict. Keep the intent of both sides, and leave no conflict marker. One that has none is binary, or was deleted on one side:\n${bullets(conflict.paths)}`,
    read: reporting,
  },
  review: {
    writes: null,
    independent: true,
    brief: reviewBrief,
    answerSchema: reviewSchema,
    read(answer, { job }) {
      const review = findAnswer(answer, reviewSchema);
      // An approval has to cover every criterion. A rejection stands by itself.
      return review && (review.verdict === "reject" || review.criteria.length >= job.ticket.criteria.length)
        ? { review }
        : {};
    },
  },
};

export const jobRoleOf = ({ role }: PassTask): JobRole => jobRoles[role];
