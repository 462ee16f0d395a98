import type { BoxSpec } from "../../contracts/boxes/box.ts";
import type { Job } from "../../contracts/jobs/job.ts";

// A standby is a box that is started while an agent works, for the gate that will follow. Nothing of the project runs in
// it until that gate takes it over.

export const STANDBY_SUFFIX = "-standby";

export const standbyOf = ({ id }: Pick<Job, "id">): string => `${id}${STANDBY_SUFFIX}`;

export const isStandby = ({ id, standby }: BoxSpec): boolean => id === standby;

/** Whether the job is on its way from a pass to a gate. At any other time its standby has to go. */
export const keepsStandby = ({ activity }: Job): boolean =>
  ["pass", "inspect", "gate"].includes(activity.effect?.kind ?? "");
