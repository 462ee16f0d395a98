import { isDeepStrictEqual } from "node:util";
import { short } from "../../core/contracts/card.ts";
import type { Job } from "../../core/contracts/jobs/job.ts";
import { explain } from "../../core/contracts/refusal.ts";
import { type BaseCi, type BaseVerdict, passes, RED_BASE_KEY } from "../../core/policy/red-base.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { lastReading, openRevert, revertFirst, saveReading } from "../../db/base/readings.ts";
import { cardFrom } from "../../db/board/cards.ts";
import { addProjectWork } from "../../db/work/queue.ts";
import { digest } from "../digest.ts";
import { isTransient, knownSecrets, type ProjectServices } from "../services.ts";
import { defaultTip, fetchRepository } from "./branch.ts";
import { lastGreen, newestChecked, verdictOn } from "./ci-history.ts";
import { fileFix, isNeedless, withdrawFix } from "./fix-card.ts";

/** In polls: how long a new commit's checks get to appear. */
const POLLS_TO_APPEAR = 12;
/** How long a tip's checks are waited for. After that one that hangs holds no card, and one that is missing is taken to be gone. */
const LONGEST_WAIT_MS = 60 * 60_000;

const unseen = (branch: string): BaseCi => ({
  branch,
  tip: "",
  tipAt: 0,
  judged: null,
  state: "unchecked",
  spell: null,
  needless: [],
  hold: null,
  problem: null,
});

async function endSpell({ db, project }: ProjectServices, ci: BaseCi): Promise<void> {
  const card = ci.spell && (ci.spell.card ?? (await cardFrom(db, project.name, ci.spell.key)));
  if (card && (await isNeedless(db, project.name, card, ci.spell?.reverted))) ci.needless.push(card);
  ci.spell = null;
}

/** What CI says of the branch. A tip that stays without checks, as after "[skip ci]", leaves that to an earlier commit. */
async function judge(
  services: ProjectServices,
  ci: BaseCi,
): Promise<{ commit: string; verdict: BaseVerdict }> {
  const verdict = await verdictOn(services, ci.tip, ci.branch);
  if (verdict.state !== "unchecked") return { commit: ci.tip, verdict };
  if (Date.now() - ci.tipAt < POLLS_TO_APPEAR * services.pollMs) return { commit: ci.tip, verdict };
  ci.judged ??= await newestChecked(services, ci.tip, ci.branch);
  if (ci.judged === ci.tip) return { commit: ci.tip, verdict };
  return { commit: ci.judged, verdict: await verdictOn(services, ci.judged, ci.branch) };
}

/** The last green commit before a red one. Within a spell, only one that ends the spell. */
async function greenBefore(
  services: ProjectServices,
  { spell, branch, state, passed }: BaseCi,
  commit: string,
  { red, reported }: BaseVerdict,
): Promise<string | null> {
  if (spell?.commit === commit) return null;
  // The branch may have been green between two looks, or on a commit whose CI ended after the next was pushed.
  if (spell) {
    const checks = spell.checks.filter((name) => reported.includes(name));
    return lastGreen(services, { commit, branch, backTo: spell.commit, checks });
  }
  // A commit that passed without the failing checks, or before they had reported, may well be the cause.
  const checks = red.map(({ name }) => name);
  if (state === "green" && checks.every((name) => passed?.includes(name))) return commit;
  const passedThem = await lastGreen(services, { commit, branch, checks });
  // A check that is new has never passed.
  return passedThem ?? lastGreen(services, { commit, branch, checks: [] });
}

async function onRed(
  services: ProjectServices,
  ci: BaseCi,
  commit: string,
  verdict: BaseVerdict,
): Promise<void> {
  const { spell } = ci;
  const checks = verdict.red.map(({ name }) => name);
  const green = await greenBefore(services, ci, commit, verdict);
  if (spell && green === null) {
    ci.spell = { ...spell, commit, checks };
    return;
  }
  await endSpell(services, ci);
  const key = `${RED_BASE_KEY}${digest([services.project.name, commit, Date.now()]).slice(0, 24)}`;
  ci.spell = { key, commit, checks, green, card: null };
}

/** Brings `ci` up to date, and calls `save` before each act that rests on it. */
async function look(
  services: ProjectServices,
  ci: BaseCi,
  branch: string,
  save: () => Promise<void>,
): Promise<void> {
  const { db, mirror, project, pollMs } = services;
  if (ci.branch !== branch) {
    await endSpell(services, ci);
    Object.assign(ci, { ...unseen(branch), needless: ci.needless });
  }
  const tip = (await mirror.branches()).get(branch);
  if (!tip) return;
  if (tip !== ci.tip) Object.assign(ci, { tip, tipAt: Date.now(), judged: null, state: "unchecked" });
  const { commit, verdict } = await judge(services, ci);
  const waited = Date.now() - ci.tipAt;
  if (verdict.state === "red") await onRed(services, ci, commit, verdict);
  else if (passes(verdict, waited < LONGEST_WAIT_MS ? (ci.spell?.checks ?? []) : []))
    await endSpell(services, ci);
  ci.state = verdict.state;
  if (verdict.state === "green") ci.passed = verdict.reported;

  const undecided =
    verdict.state === "running"
      ? waited < LONGEST_WAIT_MS
      : verdict.state !== "red" && waited < POLLS_TO_APPEAR * pollMs;
  const reverting = ci.spell && (await revertFirst(db, project.name));
  if (ci.spell && reverting && (await openRevert(db, project.name))) ci.spell.reverted = true;
  ci.hold =
    reverting ??
    (ci.spell && undecided ? `It waits for CI on ${short(tip)}, which may turn ${branch} green.` : null);
  await save();

  for (const card of ci.needless)
    if (await withdrawFix(services, card)) ci.needless = ci.needless.filter((it) => it !== card);
  if (ci.spell?.card === null && verdict.state === "red" && !reverting)
    ci.spell.card = await fileFix(services, branch, ci.spell, verdict.red);
}

/**
 * Looks at CI on the base branch as it was last fetched, and files or withdraws the card of a red spell. Without a
 * `branch`, as while the manifest is broken, it is the last one. Gives the error that cut the look short, if one did.
 */
export function watchCi(services: ProjectServices, branch: string | null): Promise<unknown> {
  const { db, locks, project } = services;
  return locks.hold(`red base ${project.name}`, async () => {
    let stored = (await lastReading(db, project.name)).ci;
    const now = branch ?? stored?.branch ?? (await defaultTip(services)).branch;
    const ci = structuredClone(stored) ?? unseen(now);
    async function save(): Promise<void> {
      if (!isDeepStrictEqual(ci, stored)) await saveReading(db, project.name, { ci });
      stored = structuredClone(ci);
    }
    const failure = await look(services, ci, now, save).then(
      () => null,
      (error: unknown) => error,
    );
    ci.problem = failure === null ? null : redact(explain(failure), await knownSecrets(services));
    // What cannot be read for good must not hold the card for good.
    if (failure !== null && !isTransient(failure)) ci.hold = null;
    await save();
    return failure;
  });
}

/** A card may start before the watch has seen that its branch is green again. So its job looks once more, and is stopped if so. */
export async function lookBeforeFixing(services: ProjectServices, job: Job): Promise<void> {
  const { db, project } = services;
  if (job.pin !== null || !job.gates.despite.redBase || !project.fixRedBase) return;
  await fetchRepository(services);
  await watchCi(services, null);
  // A stopped job's card is archived by a later look.
  if ((await lastReading(db, project.name)).ci?.needless.length)
    await addProjectWork(db, "base", project.name);
}
