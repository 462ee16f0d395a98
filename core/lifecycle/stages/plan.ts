import { interruption, pass, ranItsCourse } from "../passes.ts";
import type { Stage } from "../stage.ts";

export const plan: Stage = {
  decide: (job) => (job.pin.manifest.planner_stage ? pass(job, { role: "plan" }) : { go: "on" }),
  results: {
    pass(job, result) {
      if (!ranItsCourse(result)) return interruption(job, result);
      job.assignment.plan = result.plan || job.assignment.plan;
      return { go: "on" };
    },
  },
};
