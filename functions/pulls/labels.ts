import { LRUCache } from "lru-cache";
import { asCardPull, createPullCard, objectionTo, pullCardsLock, unfit } from "../../adapters/pull-cards.ts";
import { TRIGGER_LABEL } from "../../core/contracts/card.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { asLogin } from "../../core/contracts/people.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { disarmed } from "../../core/formats/text.ts";
import type { ExistingPull, ExistingPulls, ForgeSite } from "../../core/ports/forge.ts";
import type { Labelling } from "../../core/ports/tracker.ts";
import {
  cardOfPull,
  cardsElsewhere,
  isUnderWay,
  notePull,
  openPullCards,
  type PullCard,
} from "../../db/board/pull-cards.ts";
import { readJob, record } from "../../db/jobs/journal.ts";
import { digest } from "../digest.ts";
import { CLOSED, UNLABELLED } from "../effects/persons-pull/standing.ts";
import type { ProjectServices } from "../services.ts";
import { showStanding } from "./standing.ts";

// What the label on a person's pull request means for its card. With no label and no such card, a poll is one request.

type Services = ProjectServices & { site: ForgeSite; existing: ExistingPulls };

/** A pull request that has no running job, or whose reading has failed, is looked at only this often. */
const POLLS_A_LOOK = 6;
const resting = new LRUCache<string, true>({ max: 10_000 });

const restKey = ({ project }: Services, number: number, why: string): string =>
  `${project.name} ${number} ${why}`;
function letRest({ pollMs }: Services, key: string): void {
  resting.set(key, true, { ttl: Math.ceil(POLLS_A_LOOK * pollMs) });
}

async function refusalOf(
  services: Services,
  pull: ExistingPull,
  { by, mayWrite }: Labelling,
  card: PullCard | null,
): Promise<Refusal | null> {
  if (!mayWrite)
    return unfit(
      pull,
      `${by} set the label, and has no write access`,
      "Somebody who has it can set the label again.",
    );
  if (card?.archivedAt)
    return unfit(pull, `its card ${card.id} is archived`, "Restore the card, and then set the label again.");
  if (card?.column === "done") return unfit(pull, `its card ${card.id} is done`, "Open a new pull request.");
  return objectionTo(services, pull);
}

/** A label that no card goes by yet starts one, or is refused and taken off. */
async function takeLabel(services: Services, number: number): Promise<void> {
  const { db, project, site, existing } = services;
  const [pull, labelling] = [await existing.read(number), await existing.labelling(number, TRIGGER_LABEL)];
  if (pull?.state !== "open" || !labelling) return;
  const card = await cardOfPull(db, project.name, number);
  const job = card?.jobId ? await readJob(db, card.jobId) : null;
  // A label that is set while a job is ending asks for the next one.
  if (job?.ending && !job.activity.outcome) return;
  const runs = card !== null && isUnderWay(card);
  // Of two projects on one repository, the first to see the label has the pull request. The other leaves the label on.
  const others = runs ? [] : await cardsElsewhere(db, project.name, pull.url);
  if (others.some((other) => !card || isUnderWay(other)))
    return letRest(services, restKey(services, number, "elsewhere"));
  if (runs && !labelling.mayWrite) return existing.unlabel(number, TRIGGER_LABEL);
  const refusal = runs ? null : await refusalOf(services, pull, labelling, card);
  if (refusal) {
    await site.comment(number, `refused ${digest(refusal.message).slice(0, 20)}`, disarmed(explain(refusal)));
    await existing.unlabel(number, TRIGGER_LABEL);
  } else if (card) {
    await notePull(db, card, asCardPull(pull, labelling.at), runs ? undefined : "todo");
  } else {
    const who = { owner: asLogin(labelling.by), requester: { address: null } };
    await createPullCard(services, pull, { column: "todo", ...who }, labelling.at);
  }
}

/** The card went by a label, and its pull request is no longer among the open ones that have it. */
async function labelGone(services: Services, card: PullCard, job: Job | null): Promise<void> {
  const { db, existing } = services;
  const pull = await existing.read(card.pull.number);
  // A list may lag behind.
  if (pull?.state === "open" && pull.labels.includes(TRIGGER_LABEL)) return;
  if (!job || job.activity.outcome) {
    const calledOff = card.column === "todo" && pull?.state !== "merged";
    return notePull(db, card, { labelledAt: null }, calledOff ? "backlog" : undefined);
  }
  // A job that rests on its pull request finds a merge or a closing itself.
  if (pull?.state === "open" || (pull?.state !== "merged" && (job.slot || job.activity.wants || !job.pin))) {
    const reason = pull?.state === "open" ? UNLABELLED : CLOSED;
    await record(db, job.id, (now) =>
      now.ending || now.merged ? null : { type: "stopped", person: "forge", reason },
    );
  }
  await notePull(db, card, { labelledAt: null });
}

/** The card was stopped, skipped or put back, so its label goes too. Setting it again then starts the card again. */
async function cardGone({ db, existing }: Services, card: PullCard): Promise<void> {
  const { number, labelledAt } = card.pull;
  if ((await existing.labelling(number, TRIGGER_LABEL))?.at === labelledAt)
    await existing.unlabel(number, TRIGGER_LABEL);
  await notePull(db, card, { labelledAt: null });
}

/** No job reads this pull request, and it may be merged or closed meanwhile. */
async function lookWithoutJob(services: Services, card: PullCard): Promise<void> {
  const key = restKey(services, card.pull.number, "without a job");
  if (resting.has(key)) return;
  const pull = await services.existing.read(card.pull.number);
  if (pull?.state === "open") letRest(services, key);
  else await notePull(services.db, card, { over: true }, pull?.state === "merged" ? "done" : "backlog");
}

async function follow(services: Services, card: PullCard, isLabelled: boolean): Promise<void> {
  const { db, site } = services;
  const job = card.jobId ? await readJob(db, card.jobId) : null;
  const isIdle = !isUnderWay(card);
  if (card.pull.over && !isIdle) await notePull(db, card, { over: false });
  if (job) await showStanding(services, site, job, card.pull.number);
  if (card.pull.labelledAt !== null) {
    if (!isLabelled) await labelGone(services, card, job);
    else if (isIdle) await cardGone(services, card);
  } else if (card.column === "done") await notePull(db, card, { over: true });
  else if (isIdle && !isLabelled) await lookWithoutJob(services, card);
}

/** One pull request's trouble holds up no other. It is tried again a little later. */
async function guarded(services: Services, number: number, work: () => Promise<void>): Promise<void> {
  const key = restKey(services, number, "in trouble");
  if (resting.has(key)) return;
  try {
    await work();
  } catch (error) {
    if (!(error instanceof Refusal) || error.hints.retryAt) throw error;
    services.warn(`Reading pull request ${number} of ${services.project.name}`, error);
    letRest(services, key);
  }
}

/** Starts and ends the cards of people's pull requests by their labels, and shows on each how its card stands. */
export async function readLabelledPulls(
  projects: ProjectServices,
  site: ForgeSite,
  existing: ExistingPulls,
): Promise<void> {
  const services = { ...projects, site, existing };
  const { db, locks, project } = services;
  const labelled = await existing.labelled(TRIGGER_LABEL);
  const cards = await openPullCards(db, project.name);
  for (const number of labelled.toSorted((a, b) => a - b)) {
    if (cards.some(({ pull }) => pull.number === number && pull.labelledAt !== null)) continue;
    if (resting.has(restKey(services, number, "elsewhere"))) continue;
    await guarded(services, number, () =>
      locks.hold(pullCardsLock(services), () => takeLabel(services, number)),
    );
  }
  for (const card of cards)
    await guarded(services, card.pull.number, () =>
      follow(services, card, labelled.includes(card.pull.number)),
    );
}
