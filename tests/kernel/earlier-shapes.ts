const without = (record, ...keys) =>
  Object.fromEntries(Object.entries(record).filter(([key]) => !keys.includes(key)));

/** A job as migration 0021 stored it. */
export const withoutPlace = ({ place: _, ...job }) => ({
  ...job,
  version: 3,
  gates: without(job.gates, "ahead"),
});

/** A job as migration 0017 stored it. */
export const withoutSideBranch = ({ onSideBranch: _, ...job }) => ({
  ...job,
  version: 2,
  pin: job.pin && { ...job.pin, manifest: without(job.pin.manifest, "env") },
  pull: without(job.pull, "refusal"),
});

/** A job as migration 0016 stored it. */
export const withoutThread = ({ thread: _, takeover: __, ...job }) => ({
  ...job,
  version: 1,
  pin: job.pin && { ...job.pin, manifest: without(job.pin.manifest, "plan_approval") },
  ticket: without(job.ticket, "planApproval"),
  assignment: { ...without(job.assignment, "planning", "steered"), notes: [] },
  change: without(job.change, "report"),
  pull: { ...without(job.pull, "comments", "outdated"), heard: [], unreplied: Number(job.pull.outdated) },
  attempts: without(job.attempts, "byHand"),
});

/** A job as the versions up to migration 0011 stored it. */
export function unversioned({
  version: _,
  origin,
  branch: __,
  baseBranch,
  activity,
  ticket,
  assignment,
  change,
  gates,
  pull,
  ...job
}) {
  const { inspected, ...ofChange } = change;
  const { opened, ...ofPull } = pull;
  const { hash, doubt, shown, ...ofTicket } = ticket;
  const { reached, ...promotion } = job.promotion;
  const { effect, ...doing } = activity;
  const { before, ...proof } = gates.proof ?? {};
  return {
    ...{ outcome: null, wait: null, sleep: null, wants: null },
    ...{ ...job, ...doing, ...assignment, ...gates, ...ofChange, ...ofPull, ...ofTicket },
    ...{
      change: inspected,
      pull: opened,
      ticketHash: hash,
      ticketDoubt: doubt,
      shownTicket: shown,
      promotion,
      reached,
    },
    canSplit: origin.canSplit,
    stage: before ?? job.stage,
    proof: before && proof,
    planned: (!job.open && effect) || null,
    pin: job.pin && { ...job.pin, baseBranch },
  };
}
