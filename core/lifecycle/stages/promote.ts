import { short } from "../../contracts/card.ts";
import type { OptionFor } from "../../contracts/jobs/causes.ts";
import type { NotReached } from "../../contracts/jobs/effect.ts";
import type { Release } from "../../contracts/jobs/evidence.ts";
import { type PinnedJob, reversalOf } from "../../contracts/jobs/job.ts";
import type { WaitOption } from "../../contracts/jobs/wait.ts";
import type { ReleaseProposal } from "../../contracts/releases/production.ts";
import { chainOf } from "../../policy/releases/chain.ts";
import { bullets, type Decision, type Stage, stuck, type Verdict } from "../stage.ts";
import { observation } from "./observe.ts";

const TURN = "release";

export const revertOption: WaitOption<"revert"> = {
  key: "revert",
  label: "Open a pull request that reverts it",
};

export function takeProposal(
  { promotion }: PinnedJob,
  { version, carries = [], warnings = [] }: ReleaseProposal,
): void {
  Object.assign(promotion, { proposedVersion: version, carries, warnings });
}

export function askToRelease(job: PinnedJob): Verdict & Decision {
  const { proposedVersion, carries, warnings } = job.promotion;
  const { manifest } = job.pin;
  const question = `Release ${short(job.head)} to ${chainOf(manifest).production} as ${manifest.prod_tag_prefix}${proposedVersion}?`;
  const seen = job.promotion.reached.map(({ name, confirmed }) =>
    confirmed ? `It has reached ${name}.` : `${name} is healthy, but its version is unconfirmed.`,
  );
  const along = carries.length > 0 ? [`That also releases these earlier cards:\n${bullets(carries)}`] : [];
  const message = [...warnings, question, ...along, ...seen].join("\n");
  const options: OptionFor<"promote">[] = [
    { key: "approve", label: "Approve the release" },
    { key: "reject", label: "Reject" },
  ];
  // With a wrong name in the list, nobody could answer.
  if (manifest.prod_approvers.length > 0) options.push({ key: "resume", label: "Read prod_approvers again" });
  return { ask: { cause: "promote", message, options } };
}

function released(job: PinnedJob, { tag, commit }: Release, own: boolean): undefined {
  const rollback = job.promotion.approval?.rollback ?? false;
  // A deployment may be reported before the tag's own result is recorded.
  const at = job.open?.startedAt ?? job.updatedAt;
  job.promotion.release = { tag, commit, own, rollback, at };
  job.promotion.approval = null;
}

function reached(job: PinnedJob, production: string, confirmed: boolean): Verdict {
  const { release } = job.promotion;
  if (release?.rollback) {
    const message = `Rolled back to ${short(release.commit)}, as ${release.tag}.`;
    return { end: "discarded", message };
  }
  job.promotion.reached.push({ name: production, confirmed });
  const how = release?.own ? "Released" : "Already delivered";
  const doubt = confirmed ? "" : " It is healthy, but its version is unconfirmed.";
  return { end: "done", message: `${how} to ${production} in ${release?.tag}.${doubt}` };
}

function notReached(job: PinnedJob, production: string, result: NotReached): Verdict {
  const { release, carries } = job.promotion;
  const { manifest } = job.pin;
  const isOwn = release?.own && !release.rollback;
  const back = isOwn ? result.lastGood : null;
  const version = result.rollbackAs;
  const rollback: WaitOption<"rollback">[] = back
    ? [
        {
          key: "rollback",
          label: `Roll back to ${back.tag} (${short(back.commit)})`,
          commit: back.commit,
          version,
        },
      ]
    : [];
  const newTag = version ? manifest.prod_tag_prefix + version : "a new tag";
  const lines = [
    `${release?.tag} is tagged, but ${production} was not reached: ${result.reason}`,
    isOwn &&
      carries.length > 0 &&
      `The cause may also be in the earlier cards that it shipped:\n${bullets(carries)}`,
    back?.failed && `Production has failed on ${back.tag} too.`,
    `Resume to watch it again${back ? `, or roll back, which releases ${back.tag} again as ${newTag}` : ""}. Revert undoes the change on ${job.baseBranch}, through a new card.`,
  ];
  return stuck("deploy", lines.filter(Boolean).join("\n"), ...rollback, revertOption);
}

export const promote: Stage = {
  decide(job) {
    const { revertedBy } = job.promotion;
    if (revertedBy)
      return { do: { kind: "request_revert", name: "create revert card", reversal: reversalOf(job) } };
    const { production } = chainOf(job.pin.manifest);
    if (production === null) return { go: "observe" };
    const { proposedVersion, approval, release } = job.promotion;
    if (approval) {
      if (job.turn !== TURN) return { queue: TURN };
      const { commit, version, person, rollback } = approval;
      const name = rollback ? "tag rollback" : "tag release";
      return { do: { kind: "tag", name, commit, version, person, rollbackOf: rollback ? job.head : null } };
    }
    if (release) {
      const watch = observation(job, { environment: production, production: true });
      return { do: release.rollback ? { ...watch, commit: release.commit, exactSince: release.at } : watch };
    }
    if (proposedVersion === null)
      return { do: { kind: "propose", name: "propose release", commit: job.head } };
    return askToRelease(job);
  },
  results: {
    propose(job, result) {
      if (result.end === "delivered") return released(job, result.release, false);
      takeProposal(job, result);
    },
    request_revert: (job, { card }) => ({
      end: "discarded",
      message: `${job.promotion.revertedBy} asked to revert it, which card ${card} does.`,
    }),
    tag(job, result) {
      if ("release" in result) return released(job, result.release, result.end === "tagged");
      job.promotion.approval = null;
      job.promotion.proposedVersion = null;
      if (result.end === "refused") return stuck("release", result.reason);
      job.notice = result.reason;
    },
    observe(job, result, { target }) {
      const production = "environment" in target ? target.environment : "production";
      if (result.end === "reached") return reached(job, production, result.confirmed);
      return notReached(job, production, result);
    },
  },
  answers: {
    approve(job, { person, input }) {
      const version = input.version ?? job.promotion.proposedVersion;
      job.promotion.approval = { commit: job.head, version, person, rollback: false };
    },
    resume({ promotion }) {
      // Another job's release may have been rolled back meanwhile, so the tags are looked at afresh.
      if (promotion.release && !promotion.release.own && !promotion.release.rollback)
        Object.assign(promotion, { release: null, proposedVersion: null });
    },
    rollback(job, { person, input, commit }) {
      if (commit) job.promotion.approval = { commit, version: input.version ?? null, person, rollback: true };
    },
    revert(job, { person }) {
      job.promotion.revertedBy = person;
    },
    reject: (_, { person }) => ({ end: "skipped", message: `Merged, but ${person} rejected the release.` }),
  },
};
