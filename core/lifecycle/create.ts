import type { Creation } from "../contracts/jobs/fact.ts";
import type { Attempts, Job } from "../contracts/jobs/job.ts";
import { JOB_VERSION } from "../contracts/jobs/job.ts";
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
  ciRepair: 0,
  feedback: 0,
  limit: 0,
  retried: 0,
  caughtUpAt: null,
});

/** A job is created by giving a card a slot. */
export function createJob({ id, project, card, canSplit, reverts, at }: Creation): Job {
  const job: Job = {
    version: JOB_VERSION,
    id,
    project,
    card,
    origin: reverts ? { kind: "revert", reversal: reverts, tried: false } : { kind: "ticket", canSplit },
    branch: `beeverforge/${card}-${id}`,
    seq: 1,
    updatedAt: at,
    resumedAt: 0,
    stage: "pick_up",
    activity: { effect: null },
    open: null,
    ending: null,
    slot: true,
    turn: null,
    repin: true,
    resync: null,
    notice: null,
    pin: null,
    baseBranch: null,
    otherBase: null,
    base: null,
    head: null,
    merged: false,
    ticket: { hash: null, criteria: [], doubt: null, shown: null, children: null, childCards: [] },
    assignment: { task: { role: "implement" }, interrupted: null, setback: null, plan: null, notes: [] },
    change: {
      inspected: null,
      review: null,
      unpushed: null,
      unmarkedConflicts: [],
      leftOut: [],
      forced: [],
      staged: [],
      allowedSecrets: [],
    },
    gates: {
      proof: null,
      validation: null,
      despite: { redBase: false, memory: false, network: false },
      flaky: [],
      flakyOnBase: null,
      testsOnBase: null,
    },
    pull: {
      opened: null,
      seenTip: null,
      forge: null,
      ci: null,
      heard: [],
      unreplied: 0,
      noticed: null,
      adjustedBy: null,
      approval: null,
      enqueued: null,
      landedOn: null,
    },
    promotion: {
      reached: [],
      proposedVersion: null,
      carries: [],
      warnings: [],
      revertedBy: null,
      approval: null,
      release: null,
    },
    attempts: noAttempts(),
    spend: { knownUsd: 0, complete: true, turns: 0, estimated: false },
    allowance: { fromUsd: 0, fromTurns: 0, anySize: false },
  };
  settle(job);
  return job;
}
