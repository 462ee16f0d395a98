import { short } from "../../contracts/card.ts";
import type { Release } from "../../contracts/evidence.ts";
import { type PinnedJob, reversalOf } from "../../contracts/job.ts";
import type { WaitOption } from "../../contracts/wait.ts";
import { chainOf } from "../../policy/chain.ts";
import { bullets, type Decision, type Stage, stuck, type Verdict } from "../stage.ts";
import { observation } from "./observe.ts";

const TURN = "release";

function askToRelease(job: PinnedJob, production: string, version: string): Decision {
  const tag = job.pin.manifest.prod_tag_prefix + version;
  const seen = job.reached.map(({ name, confirmed }) =>
    confirmed ? `It has reached ${name}.` : `${name} is healthy, but its version is unconfirmed.`,
  );
  const { carries = [] } = job.promotion;
  const along = carries.length > 0 ? [`That also releases these earlier cards:\n${bullets(carries)}`] : [];
  const message = [`Release ${short(job.head)} to ${production} as ${tag}?`, ...along, ...seen].join("\n");
  const options: WaitOption[] = [
    { key: "approve", label: "Approve the release" },
    { key: "reject", label: "Reject" },
  ];
  // With a wrong name in the list, nobody could answer.
  if (job.pin.manifest.prod_approvers.length > 0)
    options.push({ key: "resume", label: "Read prod_approvers again" });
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
    const message = `Rolled back: ${production} runs ${short(release.commit)} again, as ${release.tag}. The change is still on ${job.pin.baseBranch}, so fix or revert it before the next release: beeverforge card revert ${job.project} ${job.card}`;
    return { end: "discarded", message };
  }
  job.reached.push({ name: production, confirmed });
  const how = release?.own ? "Released" : "Already delivered";
  const doubt = confirmed ? "" : " It is healthy, but its version is unconfirmed.";
  return { end: "done", message: `${how} to ${production} in ${release?.tag}.${doubt}` };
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
    return askToRelease(job, production, proposedVersion);
  },
  results: {
    propose(job, result) {
      if (result.end === "delivered") return released(job, result.release, false);
      job.promotion.proposedVersion = result.version;
      job.promotion.carries = result.carries;
    },
    request_revert: (job, { card }) => ({
      end: "discarded",
      message: `${job.promotion.revertedBy} asked to revert it, which card ${card} does. Production is as it was until that card is released.`,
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
      const { release } = job.promotion;
      // Another job's release may be rolled back meanwhile, so a resume looks at the tags afresh.
      if (!release?.own) Object.assign(job.promotion, { release: null, proposedVersion: null });
      const back = release?.own && !release.rollback ? result.lastGood : null;
      const more: WaitOption[] = back
        ? [
            {
              key: "rollback",
              label: `Roll back to ${back.tag} (${short(back.commit)})`,
              commit: back.commit,
            },
          ]
        : [];
      return stuck(
        "deploy",
        `${release?.tag} is tagged, but ${production} was not reached: ${result.reason}\nResume to watch it again${back ? `, or roll back, which releases ${back.tag} again under a new tag` : ""}. Revert undoes the change on ${job.pin.baseBranch}, through a new card.`,
        ...more,
        { key: "revert", label: "Open a pull request that reverts it" },
      );
    },
  },
  answers: {
    approve(job, { person, input }) {
      job.promotion.approval = { commit: job.head, version: input.version ?? null, person, rollback: false };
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
