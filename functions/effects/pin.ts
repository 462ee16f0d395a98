import { fetchClone } from "../../adapters/git/clone/supplement.ts";
import type { Pin, ResultOf } from "../../core/contracts/jobs/effect.ts";
import { type Job, personsPull } from "../../core/contracts/jobs/job.ts";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import { parseTicket, planApprovalOf } from "../../core/formats/tickets/ticket.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { pinTicket } from "../../db/jobs/jobs.ts";
import { isManifestProblem, readBase } from "../base/branch.ts";
import { lookBeforeFixing } from "../base/red-base.ts";
import { unprovenKey } from "../boxes/proof.ts";
import { trustedTicket } from "../issues/trusted-ticket.ts";
import { unusedAdditions } from "../prompts/additions.ts";
import { knownSecrets } from "../services.ts";
import { branchFor } from "./branch.ts";
import type { EffectContext, Handler } from "./handler.ts";
import { pinPersonsPull } from "./persons-pull/pin.ts";
import { ticketBranch, UnusableBase } from "./ticket-branch.ts";

/** A job changes its base branch unasked only before it has any work, and never because that branch is gone. */
async function otherBase(
  { job, mirror }: EffectContext<Job>,
  { baseBranch: branch, onSideBranch }: Pin,
): Promise<ResultOf<"pin"> | null> {
  if (!job.baseBranch || job.merged || job.baseBranch === branch) return null;
  if (job.otherBase?.accepted && job.otherBase.to === branch) return null;
  const gone = !(await mirror.branches()).has(job.baseBranch);
  const byTicket = onSideBranch || job.onSideBranch;
  return gone || job.head !== job.base ? { end: "other_base", branch, gone, byTicket } : null;
}

/** Turns what is wrong with the base branch or its manifest into the result that asks a person. */
async function fromBase(
  context: EffectContext<Job>,
  read: () => Promise<ResultOf<"pin">>,
): Promise<ResultOf<"pin">> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof UnusableBase)
      return { end: "no_base", reason: redact(error.message, await knownSecrets(context)) };
    if (!isManifestProblem(error)) throw error;
    const reason = `${error.message}\n${error.remedy}\nCommit the corrected ${manifestPath}, then resume.`;
    return { end: "invalid", reason };
  }
}

async function pinForTicket(context: EffectContext<Job>): Promise<ResultOf<"pin">> {
  const { db, job } = context;
  await lookBeforeFixing(context, job);
  const { hash: ticketHash, ...found } = await trustedTicket(context, job);
  if ("doubt" in found) return { end: "doubted", reason: found.doubt, ticketHash };
  const { ticket, isTeams } = found;
  await pinTicket(db, job.id, ticket);
  const { criteria } = parseTicket(ticket.body, ticket.title);
  const asked = planApprovalOf(ticket.body);
  // A stranger's ticket may ask for more oversight, and not for less.
  const planApproval = asked === "always" || isTeams ? (asked ?? undefined) : undefined;

  return fromBase(context, async () => {
    const { pin, base } = await readBase(context, undefined, (branches) =>
      ticketBranch(context, ticket.body, branches),
    );
    const other = await otherBase(context, pin);
    if (other) return other;
    if (!job.merged) await fetchClone(context.mirror, await context.forge.remote(), base);
    return {
      end: "pinned",
      pin: { ...pin, warnings: [...pin.warnings, ...(await unusedAdditions(context.mirror, base))] },
      base,
      branch: await branchFor(context, ticket.title, pin.baseBranch),
      criteria,
      ticketHash,
      planApproval,
      unproven: await unprovenKey(db, context, pin, base),
    };
  });
}

export const pin: Handler<"pin", Job> = {
  run: (context) =>
    personsPull(context.job) ? fromBase(context, () => pinPersonsPull(context)) : pinForTicket(context),
};
