import { short } from "../../contracts/card.ts";
import type { OptionFor } from "../../contracts/jobs/causes.ts";
import { isApproved, type PinnedJob, personsPull } from "../../contracts/jobs/job.ts";
import { unmetChecks } from "../../policy/merging/checks.ts";
import { ciVerdict, personHolds } from "../../policy/merging/ci-watch.ts";
import { evidenceOf, gatesGreen } from "../../policy/merging/conditions.ts";
import { nextAhead } from "../gating-ahead.ts";
import { bullets, type Decision, type Stage, stuck } from "../stage.ts";
import { land, sync } from "../syncing.ts";
import {
  adjustOption,
  askAboutChecks,
  askedForChanges,
  discardOption,
  logsRead,
  watchChecks,
} from "../watching-ci.ts";

const FORGE_QUEUE_MS = 120 * 60_000;

function askToMerge(job: PinnedJob, holds: string[]): Decision {
  const message = `${short(job.head)} passed its gates. Merge it into ${job.baseBranch}?\nA person decides, because:\n${bullets(holds)}`;
  const options: OptionFor<"merge">[] = [{ key: "merge", label: "Merge" }, adjustOption, discardOption];
  return { ask: { cause: "merge", message, options } };
}

function inForgeQueue(job: PinnedJob, until: number): Decision {
  if (job.updatedAt < until)
    return { watch: { cause: "merge_queue", until, message: "It is in the forge's own merge queue." } };
  return stuck(
    "forge",
    `The forge's own queue has not merged ${short(job.head)}.\nIts pull request says why. Resume to queue it again.`,
    adjustOption,
  );
}

export const merge: Stage = {
  decide(job) {
    if (personsPull(job)) return { go: "look_after" };
    if (!gatesGreen(job)) return { go: "validate" };
    const { forge } = evidenceOf(job);
    const turn = `merge:${job.baseBranch}`;
    const approved = isApproved(job);
    if (!forge) return sync(job.turn === turn);
    if (job.pull.opened?.head !== job.head || forge.branchTip !== job.head) return { go: "pull_request" };

    if (job.pull.enqueued?.commit === job.head) return inForgeQueue(job, job.pull.enqueued.until);
    const ci = ciVerdict(job, forge.checks);
    if (ci === "repair")
      return { do: { kind: "ci_logs", name: "read CI logs", red: forge.checks.red ?? [] } };
    if (ci !== "clear" && "watchUntil" in ci) return watchChecks(job, ci.watchUntil);
    const holds = personHolds(job);
    if (ci !== "clear" || (!approved && holds.length > 0)) {
      if (job.pull.opened.holds.join() !== holds.join()) return { go: "pull_request" };
      return ci === "clear" ? askToMerge(job, holds) : askAboutChecks(job, forge.checks, ci.ask);
    }
    if (job.turn !== turn) {
      const check = nextAhead(job);
      return check ? { do: check } : { queue: turn };
    }
    if (forge.baseTip !== job.base) return sync(true);
    return { do: { kind: "merge", name: "merge", commit: job.head, base: job.base } };
  },
  results: {
    merge(job, result) {
      if (result.end === "merged") return land(job, result.landing);
      if (result.end === "refused") return stuck("forge", result.reason, adjustOption);
      if (result.end === "queued")
        job.pull.enqueued = { commit: job.head, until: job.updatedAt + FORGE_QUEUE_MS };
      else job.pull.forge = null;
    },
    ci_logs: logsRead,
  },
  answers: {
    merge(job, { person }, cause) {
      const despite = cause === "ci" && job.pull.forge && unmetChecks(job.pull.forge.checks);
      const earlier = isApproved(job) ? (job.pull.approval?.despite ?? []) : [];
      job.pull.approval = {
        commit: job.head,
        person,
        ...(despite && { despite: [...earlier, ...despite] }),
      };
    },
    resume(job) {
      job.pull.enqueued = null;
      if (job.pull.ci) job.pull.ci.logless = null;
    },
    adjust: askedForChanges,
    discard: (_, { person }) => ({ end: "discarded", message: `${person} discarded the change.` }),
  },
};
