import { fetchClone } from "../../../adapters/git/clone/supplement.ts";
import { existingPullsOf, OTHER_BRANCH, objectionTo, unfit } from "../../../adapters/pull-cards.ts";
import type { FoundPull, ResultOf } from "../../../core/contracts/jobs/effect.ts";
import { type Job, personsPull } from "../../../core/contracts/jobs/job.ts";
import { explain } from "../../../core/contracts/refusal.ts";
import type { ThreadEntry } from "../../../core/contracts/thread.ts";
import type { Discussion, ExistingPull, Feedback } from "../../../core/ports/forge.ts";
import { readCard } from "../../../db/board/cards.ts";
import { cardOfBranch } from "../../../db/jobs/branches.ts";
import { pinTicket } from "../../../db/jobs/jobs.ts";
import { jobsOfCard } from "../../../db/jobs/lists.ts";
import { ticketHash } from "../../../db/providers/issues.ts";
import { handEntriesTo, readThread } from "../../../db/thread/entries.ts";
import { addMessages } from "../../../db/thread/messages.ts";
import { readBase } from "../../base/branch.ts";
import { unusedAdditions } from "../../prompts/additions.ts";
import { messagesOf } from "../../pulls/comments.ts";
import { refuseUnfitCommits } from "../../tasks/commit-checks.ts";
import { keepWork } from "../commits.ts";
import type { EffectContext } from "../handler.ts";
import { UnusableBase } from "../ticket-branch.ts";
import { CLOSED, forkOf, readPersonsPull } from "./standing.ts";

type Context = EffectContext<Job>;

/** Whoever has approved since asks for nothing more, unless a thread of theirs is still open. */
const isSettled = (
  { id, author, place }: Feedback,
  { approvedBy }: Discussion,
  resolved: string[],
): boolean => resolved.includes(id) || (place === null && approvedBy.includes(author));

/** Takes in what was said before the job, and makes new to it all that is neither resolved nor answered. */
async function openMessages(context: Context, number: number): Promise<FoundPull["open"]> {
  const { db, forge, job, open } = context;
  const said = await forge.site?.discussion(number);
  const settled = new Set<string | null | undefined>();
  if (said?.feedback.length) {
    const resolved = await existingPullsOf(context).resolved(number);
    const over = said.feedback.filter((it) => isSettled(it, said, resolved));
    for (const { origin } of await messagesOf(context, number, over)) settled.add(origin);
    const messages = (await messagesOf(context, number, said.feedback)).map((message) => ({
      ...message,
      old: true as const,
      details: { ...message.details, ...(settled.has(message.origin) && { settled: true }) },
    }));
    await addMessages(db, job.project, job.card, messages);
  }
  const jobs = await jobsOfCard(db, job.project, job.card);
  const answeredAt = new Map(jobs.map((it) => [it.id, personsPull(it)?.answeredAt ?? 0]));
  const isOpen = ({ kind, details, origin, jobId, seq }: ThreadEntry): boolean =>
    kind === "message" &&
    !settled.has(origin) &&
    !details.answers &&
    (seq ?? Infinity) > (answeredAt.get(jobId ?? "") ?? 0);
  const entries = (await readThread(db, job.project, job.card)).filter(isOpen);
  const last = entries.at(-1);
  if (!last) return null;
  const earlier = entries.filter(({ jobId, seq }) => jobId !== job.id || seq === null).map(({ id }) => id);
  await handEntriesTo(db, job.id, open.key, earlier);
  return { person: last.author, via: last.via ?? "pull" };
}

/** The base gives the gates and the commands of setup, so it must not be what an agent has written. */
async function usableBase({ db, job }: Context, baseBranch: string): Promise<string> {
  const card = job.merged ? null : await cardOfBranch(db, job.project, baseBranch);
  if (card === null) return baseBranch;
  throw new UnusableBase(
    `The pull request aims at ${baseBranch}, which the factory pushes to for card ${card}, so its rules cannot be trusted.\nResume once it has another base.`,
  );
}

async function firstObjection(context: Context, pull: ExistingPull): Promise<string | null> {
  const { db, job } = context;
  // The project may have been given another repository while the card was in Backlog.
  if ((await readCard(db, job.project, job.card)).pull?.author !== pull.author)
    return `Pull request ${pull.number} is no longer the one that this card was made for.`;
  const refusal =
    (await objectionTo(context, pull)) ??
    ((await readBase(context)).pin.baseBranch === pull.branch
      ? unfit(pull, `its branch ${pull.branch} is the project's base branch`, OTHER_BRANCH)
      : null);
  return refusal && explain(refusal);
}

/** Reads the card's ticket, and the manifest of whichever branch the pull request aims at now. */
export async function pinPersonsPull(context: Context): Promise<ResultOf<"pin">> {
  const { db, mirror, forge, job } = context;
  const pull = job.merged ? null : await readPersonsPull(context);
  const aim = job.merged ? job.baseBranch : pull?.baseBranch;
  if (!aim) return { end: "withdrawn", reason: CLOSED };
  const first = job.pin ? null : pull;
  const objection = first && (await firstObjection(context, first));
  if (objection) return { end: "withdrawn", reason: objection };

  const ticket = await readCard(db, job.project, job.card);
  await pinTicket(db, job.id, ticket);
  const { pin, base } = await readBase(context, undefined, () => usableBase(context, aim));
  if (!job.merged) await fetchClone(mirror, await forge.remote(), base);
  const warnings = [...pin.warnings, ...(await unusedAdditions(mirror, base))];
  const pinned = { pin: { ...pin, warnings }, base, criteria: [], ticketHash: ticketHash(ticket) };
  if (!first) return { end: "pinned", ...pinned };

  const { number, url, branch } = first;
  const tip = (await mirror.branches()).get(branch);
  if (!tip) return { end: "withdrawn", reason: `The branch ${branch} was deleted.` };
  await refuseUnfitCommits(context, aim, branch);
  const fork = await forkOf(context, tip, base);
  if (tip !== fork) await keepWork({ ...context, job: { ...job, branch } }, tip, fork);
  const found = { url, tip, fork, open: await openMessages(context, number) };
  return { end: "pinned", ...pinned, branch, found };
}
