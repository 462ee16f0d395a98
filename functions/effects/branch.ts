import type { Job } from "../../core/contracts/jobs/job.ts";
import { filled, isTaken, patternOf, slugOf, unblocked } from "../../core/policy/branch-names.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { jobBranches } from "../../db/jobs/branches.ts";
import { readIssue } from "../../db/providers/issues.ts";
import { knownSecrets } from "../services.ts";
import { refuseUnfitCommits } from "../tasks/commit-checks.ts";
import type { EffectContext } from "./handler.ts";

async function newBranch(context: EffectContext<Job>, title: string, baseBranch: string): Promise<string> {
  const { db, project, mirror, forge, job } = context;
  const pattern = patternOf(project);
  const tips = await mirror.branches();
  const branches = [...tips.keys()];
  const wanted = filled(pattern, {
    card: String(job.card),
    issue: (await readIssue(db, job.project, job.card))?.reference ?? String(job.card),
    slug: slugOf(redact(title, await knownSecrets(context))),
    job: job.id,
  });
  const branch = unblocked(wanted, branches);
  if (pattern.includes("{job}")) return branch;
  // A forge finds a pull request by its branch, even a merged one whose branch is gone.
  const isFree =
    !isTaken(branch, [...branches, ...(await jobBranches(db, job.project, job.id))]) &&
    (await forge.readPullRequest({ branch, baseBranch, head: tips.get(baseBranch) ?? "" })).state ===
      "absent";
  return isFree ? branch : `${branch}-${job.id}`;
}

/** Names a job's branch at its pickup. Commits that could not be signed, or would be refused, stop it before any pass. */
export async function branchFor(
  context: EffectContext<Job>,
  title: string,
  baseBranch: string,
): Promise<string> {
  if (context.job.pin) return context.job.branch;
  const branch = await newBranch(context, title, baseBranch);
  await refuseUnfitCommits(context, baseBranch, branch);
  return branch;
}
