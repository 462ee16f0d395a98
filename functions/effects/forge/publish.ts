import type { PullRecord } from "../../../core/contracts/jobs/job.ts";
import { cardUrl } from "../../../core/formats/links.ts";
import { redact } from "../../../core/policy/secrets/secrets.ts";
import { readIssue } from "../../../db/providers/issues.ts";
import { pullRequestBody, ticketLink } from "../../forge-text.ts";
import { knownSecrets } from "../../services.ts";
import { restoreWork } from "../commits.ts";
import type { Handler } from "../handler.ts";
import { subjectFor } from "../subject.ts";

const replyTo = ({ opened }: PullRecord, commit: string): string =>
  commit === opened?.head
    ? "The agent read the comments, and changed nothing."
    : `The agent worked on the comments. The result is ${commit}, and it passed the gates.`;

export const publish: Handler<"publish"> = {
  async run(context, { commit, lease, holds }) {
    const { db, forge, mirror, job } = context;
    const branch = job.branch;
    await restoreWork(context);
    // A branch that is already at the commit is up to date for git, whatever the lease.
    if (!(await mirror.push(await forge.remote(), commit, `refs/heads/${branch}`, lease)))
      return { end: "branch_moved" };
    const secrets = await knownSecrets(context);
    const issue = await readIssue(db, job.project, job.card);
    const links = [
      ...(issue ? [ticketLink(issue)] : []),
      ...(forge.site ? [`[Open the card](${cardUrl(context.publicUrl, job.project, job.card)})`] : []),
    ];
    const pull = await forge.savePullRequest({
      branch,
      number: job.pull.opened?.number,
      baseBranch: job.baseBranch,
      title: await subjectFor(context),
      body: redact(pullRequestBody(job, holds, links), secrets),
      reviewers: holds.length > 0 ? job.pin.manifest.reviewers : [],
    });
    if (job.pull.outdated && job.pull.comments > 0)
      await forge.site?.comment(pull.number, `reply ${job.pull.comments}`, replyTo(job.pull, commit));
    return { end: "published", ...pull };
  },
};
