import type { PinnedJob } from "../../contracts/jobs/job.ts";
import { floorProblem, floorRemedy, meetsFloor } from "../../policy/gates/floor.ts";
import { type Decision, type Stage, stuck } from "../stage.ts";

export const belowFloor = (job: PinnedJob): Decision =>
  stuck("floor", `${floorProblem(job.project)}\n${floorRemedy(job.baseBranch, ", then resume")}`);

export const floor: Stage = {
  decide: (job) => (meetsFloor(job.pin.manifest) ? { go: "on" } : belowFloor(job)),
};
