import { personsPull } from "../../../core/contracts/jobs/job.ts";
import { cardUrl } from "../../../core/formats/links.ts";
import { closingOnly } from "../../../core/formats/pulls/issue-keys.ts";
import { readIssue } from "../../../db/providers/issues.ts";
import { ticketLink } from "../../providers/forge-text.ts";
import { pullRequestBody } from "../../pulls/body.ts";
import { pullTemplate } from "../../pulls/template.ts";
import { knownSecrets } from "../../services.ts";
import { pushWork, restoreWork } from "../commits.ts";
import type { Handler } from "../handler.ts";
import { addToPersonsPull } from "../persons-pull/publish.ts";
import { subjectFor } from "../subject.ts";
import { answerComments } from "./answer-comments.ts";
import { postFindings } from "./findings.ts";

export const publish: Handler<"publish"> = {
  async run(context, effect) {
    const { db, forge, job } = context;
    if (personsPull(job)) return addToPersonsPull(context, effect);
    const { commit, lease, holds } = effect;
    const branch = job.branch;
    await restoreWork(context);
    const secrets = await knownSecrets(context);
    // A branch that is already at the commit is up to date for git, whatever the lease.
    const push = await pushWork(context, commit, lease);
    if (push.end !== "pushed") return push;
    const issue = await readIssue(db, job.project, job.card);
    const links = [
      ...(issue ? [ticketLink(issue)] : []),
      ...(forge.site ? [`[Open the card](${cardUrl(context.publicUrl, job.project, job.card)})`] : []),
    ];
    const template = await pullTemplate(context);
    const body = pullRequestBody(job, { holds, links, template, secrets, onPage: forge.site !== undefined });
    const pull = await forge.savePullRequest({
      branch,
      number: job.pull.opened?.number,
      baseBranch: job.baseBranch,
      title: await subjectFor(context),
      body: closingOnly(issue?.reference, body),
      reviewers: holds.length > 0 ? job.pin.manifest.reviewers : [],
    });
    if (job.otherBase?.to === job.baseBranch) await forge.site?.retarget?.(pull.number, job.baseBranch);
    await answerComments(context, pull.number);
    await postFindings(context, pull.number);
    return { end: "published", ...pull };
  },
};
