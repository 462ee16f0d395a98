import { evidenceOf, gatesGreen, mergeHolds } from "../../policy/merge-conditions.ts";
import { assign } from "../passes.ts";
import { bullets, type Stage, stuck } from "../stage.ts";
import { sync } from "../syncing.ts";

export const pullRequest: Stage = {
  decide(job) {
    const { change, forge } = evidenceOf(job);
    if (!change || !gatesGreen(job)) return { go: "validate" };
    if (!forge) return sync(false);
    const secrets = change.secrets.filter((finding) => !job.allowedSecrets.includes(finding));
    if (secrets.length > 0) {
      return stuck(
        "secret",
        `The new commits seem to hold a secret, so nothing was pushed:\n${bullets(secrets)}\nResume to have the agent take it out of the files and the history. If it is real, replace it too.`,
        { key: "push", label: "It is no secret: push" },
      );
    }
    const holds = mergeHolds(job);
    const current = job.pull?.head === job.head && forge.branchTip === job.head;
    if (current && job.pull?.holds.join() === holds.join()) return { go: "merge" };
    const name = job.pull ? "update pull request" : "open pull request";
    return { do: { kind: "publish", name, commit: job.head, lease: forge.branchTip, holds } };
  },
  results: {
    publish(job, result, { commit, holds }) {
      if (result.end === "branch_moved") {
        job.forge = null;
        return;
      }
      job.pull = { number: result.number, url: result.url, head: commit, holds };
      job.seenTip = commit;
      job.unpushed = null;
      if (job.forge) job.forge.branchTip = commit;
    },
  },
  answers: {
    resume: (job, _, cause) =>
      cause === "secret"
        ? assign(job, { role: "repair", reason: "secrets", findings: job.change?.secrets ?? [] })
        : undefined,
    push(job) {
      job.allowedSecrets = job.change?.secrets ?? [];
    },
  },
};
