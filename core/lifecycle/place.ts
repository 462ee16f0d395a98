import { isPinned, type Job, type PinnedJob } from "../contracts/jobs/job.ts";
import type { Ahead, Place } from "../contracts/jobs/queue.ts";
import { evidenceOf } from "../policy/merging/conditions.ts";
import { isCalledOff } from "../policy/merging/last-look.ts";
import { isRed } from "./gate-runs.ts";
import { SLOT } from "./stage.ts";

/** A job that is red or conflicts up ahead will not land, so those behind it leave its work out. */
function forecastAhead({ id, card }: Job, { on, combined, validation, end }: Ahead): Place["gives"] {
  if (!combined) return end ? null : "soon";
  if (combined.end === "conflict" || validation?.gates.some(isRed)) return on;
  return combined.end === "combined"
    ? { job: id, card, commit: combined.commit, tree: combined.tree, base: on.base }
    : null;
}

function forecastOf(job: PinnedJob): Place["gives"] {
  const { id, card, head, base, turn, gates } = job;
  // The head of the job that has the turn is what lands, once it has taken the base in.
  const change = turn && job.resync !== "base" ? evidenceOf(job).change : null;
  if (change) return change.tree ? { job: id, card, commit: head, tree: change.tree, base } : null;
  if (gates.ahead) return forecastAhead(job, gates.ahead);
  return job.activity.sleep ? null : "soon";
}

function turnOf(job: Job): string | undefined {
  const { turn, activity, open, gates, place } = job;
  if (turn) return turn;
  if (activity.wants && activity.wants !== SLOT) return activity.wants;
  const runsAhead =
    open?.effect.ahead ?? (job.stage === "merge" && !activity.wait && gates.ahead?.end === null);
  return runsAhead && !isCalledOff(job) ? place?.turn : undefined;
}

/** Sums up the job's place in a line for the scheduler. A job that has left its line loses its checks ahead. */
export function notePlace(job: Job): void {
  const turn = turnOf(job);
  if (!turn) job.gates.ahead = null;
  job.place = turn
    ? {
        turn,
        since: job.place?.turn === turn ? job.place.since : job.updatedAt,
        assumes: job.gates.ahead?.on ?? null,
        gives: isPinned(job) && !job.merged ? forecastOf(job) : null,
      }
    : null;
}
