import { interruption, pass, ranItsCourse } from "../passes.ts";
import { bullets, type Stage, stuck } from "../stage.ts";

export const size: Stage = {
  decide(job) {
    const { preflight, split_to_todo } = job.pin.manifest;
    if (job.children) {
      return {
        do: { kind: "split", name: "create child cards", children: job.children, toTodo: split_to_todo },
      };
    }
    if (job.reverts) return { go: "floor" };
    return preflight.enabled ? pass(job, { role: "size" }) : { go: "plan" };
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
      if (sizing?.verdict === "split" && job.canSplit) {
        job.children = sizing.children ?? null;
        return;
      }
      // Sizing only saves effort. Without a usable answer, the gates and the review still judge the work.
      job.plan = sizing?.plan ?? null;
      if (job.criteria.length === 0) job.criteria = sizing?.criteria ?? [];
      return { go: "plan" };
    },
    split(job, { cards }) {
      job.childCards = cards;
      return { end: "split", message: `Split into ${cards.map((card) => `#${card}`).join(", ")}.` };
    },
  },
};
