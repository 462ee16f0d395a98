import type { Creation } from "../contracts/jobs/fact.ts";
import { type Attempts, JOB_VERSION, type Job, type Origin } from "../contracts/jobs/job.ts";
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
  byHand: false,
});

function originOf({ canSplit, scheduled, reverts, continues, pull }: Creation): Origin {
  if (pull) {
    const { number } = pull;
    return { kind: "pull", number, baseTip: null, pushes: 0, answeredAt: 0, heeding: false, droppedAt: 0 };
  }
  if (continues) return { kind: "earlier_work", job: continues, adopted: false };
  if (reverts) return { kind: "revert", reversal: reverts, tried: false, conflict: null };
  return scheduled ? { kind: "schedule" } : { kind: "ticket", canSplit };
}

/** A job is created by giving a card a slot. */
export function createJob(creation: Creation): Job {
  const { id, project, card, at } = creation;
  const job: Job = {
    version: JOB_VERSION,
    id,
    project,
    card,
    origin: originOf(creation),
    branch: creation.pull?.branch ?? `beeverforge/${card}-${id}`,
    seq: 1,
    updatedAt: at,
    resumedAt: 0,
    stage: "pick_up",
    activity: { effect: null },
    open: null,
    ending: null,
    slot: true,
    turn: null,
    place: null,
    repin: true,
    resync: null,
    takeover: null,
    notice: null,
    pin: null,
    baseBranch: null,
    onSideBranch: false,
    otherBase: null,
    base: null,
    head: null,
    merged: false,
    ticket: {
      hash: null,
      criteria: [],
      planApproval: null,
      doubt: null,
      shown: null,
      children: null,
      childCards: [],
    },
    thread: { unread: null, settledAt: 0 },
    assignment: {
      task: { role: "implement" },
      interrupted: null,
      setback: null,
      plan: null,
      planning: "open",
      steered: null,
    },
    change: {
      inspected: null,
      review: null,
      report: null,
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
      ahead: null,
      despite: { redBase: creation.fixesBase ?? false, memory: false, network: false },
      flaky: [],
      flakyOnBase: null,
      testsOnBase: null,
    },
    pull: {
      opened: null,
      seenTip: null,
      forge: null,
      ci: null,
      comments: 0,
      outdated: false,
      noticed: null,
      adjustedBy: null,
      approval: null,
      refusal: null,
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
