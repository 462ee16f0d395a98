import { awaitsPlanApproval } from "../../contracts/jobs/job.ts";
import { interruption, pass, ranItsCourse } from "../passes.ts";
import { askAboutPlan, planAnswers } from "../plan-approval.ts";
import type { Stage } from "../stage.ts";

export const plan: Stage = {
  decide(job) {
    const asks = awaitsPlanApproval(job);
    const wantsPass = job.pin.manifest.planner_stage || (asks && job.assignment.plan === null);
    if (wantsPass && job.assignment.planning === "open") return pass(job, { role: "plan" });
    return asks ? askAboutPlan(job) : { go: "on" };
  },
  results: {
    pass(job, result) {
      if (!ranItsCourse(result)) return interruption(job, result);
      job.assignment.plan = result.plan || job.assignment.plan;
      job.assignment.planning = "made";
    },
  },
  answers: planAnswers,
};
