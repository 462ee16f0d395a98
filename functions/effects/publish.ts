import { branchOf } from "../../core/contracts/job.ts";
import { redact } from "../../core/policy/secrets.ts";
import { pullRequestBody } from "../forge-text.ts";
import { type Handler, knownSecrets } from "./handler.ts";
import { subjectFor } from "./subject.ts";
import { restoreWork } from "./work.ts";

export const publish: Handler<"publish"> = {
  async run(context, { commit, lease, holds }) {
    const { forge, mirror, job } = context;
    const branch = branchOf(job);
    await restoreWork(context);
    // A branch that is already at the commit is up to date for git, whatever the lease.
    if (!(await mirror.push(await forge.remote(), commit, `refs/heads/${branch}`, lease)))
      return { end: "branch_moved" };
    const secrets = await knownSecrets(context);
    const pull = await forge.savePullRequest({
      branch,
      baseBranch: job.pin.baseBranch,
      title: await subjectFor(context),
      body: redact(pullRequestBody(job, holds), secrets),
      reviewers: holds.length > 0 ? job.pin.manifest.reviewers : [],
    });
    return { end: "published", ...pull };
  },
};
