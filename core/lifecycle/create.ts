import type { Creation } from "../contracts/jobs/fact.ts";
import type { Attempts, Job } from "../contracts/jobs/job.ts";
import { settle } from "./settle.ts";

export const noAttempts = (): Attempts => ({
  repair: 0,
  reviewRepair: 0,
  suppressionRepair: 0,
  recovery: 0,
  review: 0,
  conflict: 0,
  outage: 0,
  lostCheck: 0,
});

/** A job is created by giving a card a slot. */
export function createJob({ id, project, card, canSplit, reverts, at }: Creation): Job {
  const job: Job = {
    id,
    project,
    card,
    canSplit,
    seq: 1,
    updatedAt: at,
    resumedAt: 0,
    stage: "pick_up",
    outcome: null,
    wait: null,
    sleep: null,
    wants: null,
    open: null,
    planned: null,
    ending: null,
    slot: true,
    turn: null,
    repin: true,
    resync: null,
    notice: null,
    pin: null,
    base: null,
    head: null,
    seenTip: null,
    unpushed: null,
    unmarkedConflicts: [],
    ticketHash: null,
    criteria: [],
    plan: null,
    notes: [],
    children: null,
    childCards: [],
    task: { role: "implement" },
    interrupted: null,
    setback: null,
    attempts: noAttempts(),
    spend: { knownUsd: 0, complete: true, turns: 0 },
    allowance: { fromUsd: 0, fromTurns: 0, anySize: false },
    change: null,
    validation: null,
    review: null,
    forge: null,
    pull: null,
    allowedSecrets: [],
    approval: null,
    adjustedBy: null,
    merged: false,
    reached: [],
    promotion: { proposedVersion: null, approval: null, release: null },
    ...(reverts && { reverts }),
  };
  settle(job);
  return job;
}
