import { awaitsPlanApproval, canSplit, revertDue } from "../../contracts/jobs/job.ts";
import { interruption, pass, ranItsCourse } from "../passes.ts";
import { askAboutPlan, planAnswers } from "../plan-approval.ts";
import { bullets, type Stage, stuck } from "../stage.ts";

export const size: Stage = {
  decide(job) {
    const { preflight, split_to_todo } = job.pin.manifest;
    if (job.ticket.children) {
      if (awaitsPlanApproval(job)) return askAboutPlan(job);
      return {
        do: {
          kind: "split",
          name: "create child cards",
          children: job.ticket.children,
          toTodo: split_to_todo,
        },
      };
    }
    if (revertDue(job)) return { go: "floor" };
    return preflight.enabled ? pass(job, { role: "size" }) : { go: "on" };
  },
  results: {
    pass(job, result) {
      if (!ranItsCourse(result)) return interruption(job, result);
      const { sizing } = result;
      if (sizing?.verdict === "unclear") {
        return stuck(
          "unclear",
          `The ticket leaves these open:\n${bullets(sizing.questions ?? [])}\nAnswer in a note or edit the ticket, then resume.`,
        );
      }
      if (sizing?.verdict === "split" && canSplit(job)) {
        job.ticket.children = sizing.children ?? null;
        return;
      }
      // Sizing only saves effort. Without a usable answer, the gates and the review still judge the work.
      job.assignment.plan = sizing?.plan ?? null;
      if (job.ticket.criteria.length === 0) job.ticket.criteria = sizing?.criteria ?? [];
      return { go: "on" };
    },
    split(job, { cards }) {
      job.ticket.childCards = cards;
      return { end: "split", message: `Split into ${cards.map((card) => `#${card}`).join(", ")}.` };
    },
  },
  answers: planAnswers,
};
