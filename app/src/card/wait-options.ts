import { traitsOf } from "../../../core/contracts/jobs/causes.ts";
import { comesAfter } from "../../../core/contracts/jobs/stages.ts";
import { optionRoles } from "../../../core/contracts/jobs/wait.ts";
import type { PersonRole } from "../../../core/contracts/people.ts";
import type { JobDetail, WaitView } from "../../../core/contracts/views.ts";

export type Option = WaitView["options"][number];

const roles: Partial<Record<string, PersonRole>> = optionRoles;

export const roleFor = (option: string): PersonRole => roles[option] ?? "operator";

/** Whether the agent has asked something, which `resume` answers. */
export const isQuestion = (wait: WaitView | null | undefined): boolean =>
  wait?.cause === "question" || wait?.cause === "unclear";

export const offersMerge = ({ options }: WaitView): boolean => options.some(({ key }) => key === "merge");

/** Returns the options of a wait that lead to a pass, in which the agent reads the note and the line comments. */
export function reachingAgent({ stage, merged }: JobDetail, { cause, options }: WaitView): Option[] {
  const isWorkAhead = !comesAfter(stage, "implement") || traitsOf(cause).backToWork;
  const reaches: Partial<Record<string, boolean>> = {
    adjust: true,
    resume: isWorkAhead || cause === "taken",
    // At red gates it starts a repair. After left-out work it takes the change as it is.
    continue: cause !== "left_out" && (isWorkAhead || stage === "validate"),
  };
  return merged ? [] : options.filter(({ key }) => reaches[key]);
}
