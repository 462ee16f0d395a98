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
