import { personHolds } from "../../policy/merging/ci-watch.ts";
import { evidenceOf, gatesGreen } from "../../policy/merging/conditions.ts";
import { assign } from "../passes.ts";
import { bullets, type Stage, stuck } from "../stage.ts";
import { sync } from "../syncing.ts";
import { startWatching } from "../watching-ci.ts";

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
    const holds = personHolds(job);
    const current = job.pull?.head === job.head && forge.branchTip === job.head && !job.unreplied;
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
      const isNew = job.pull?.head !== commit;
      if (isNew) startWatching(job);
      job.unreplied = undefined;
      job.pull = { number: result.number, url: result.url, head: commit, holds };
      job.seenTip = commit;
      job.unpushed = null;
      if (job.forge) job.forge.branchTip = commit;
      // Checks can only be read once the forge has the commit.
      if (isNew && job.forge?.checks.state !== "passed") job.forge = null;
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
