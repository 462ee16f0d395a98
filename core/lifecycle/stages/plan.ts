import { interruption, pass, ranItsCourse } from "../passes.ts";
import type { Stage } from "../stage.ts";

export const plan: Stage = {
  decide: (job) => (job.pin.manifest.planner_stage ? pass(job, { role: "plan" }) : { go: "floor" }),
  results: {
    pass(job, result) {
      if (!ranItsCourse(result)) return interruption(job, result);
      job.plan = result.plan || job.plan;
      return { go: "floor" };
    },
  },
};
