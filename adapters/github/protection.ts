import { z } from "zod";
import type { Project } from "../../core/contracts/projects/project.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { branchGlob, patternOf } from "../../core/policy/branch-names.ts";
import type { RefChange } from "../../core/ports/forge.ts";
import { type MergeReply, mergeRefused, notYet } from "../github-style/forge.ts";
import type { Pull } from "../github-style/pull-shape.ts";
import type { Rest } from "../github-style/rest.ts";
import { graphql } from "./connection.ts";
import { rulesOn } from "./rules.ts";

// GitHub lets an administrator past branch protection, and a bypass actor past a ruleset, without being asked to.
// So the factory reads what the protection says, and holds itself to that.

const STANDING = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { isInMergeQueue isMergeQueueEnabled reviewDecision } }
}`;

const standingShape = z.object({
  isInMergeQueue: z.boolean(),
  isMergeQueueEnabled: z.boolean().nullish(),
  reviewDecision: z.string().nullish(),
});

/** What REST does not tell, or tells only an administrator: about the queue, and whether a review is still wanted. */
export async function standingOf(rest: Rest, number: number): Promise<z.infer<typeof standingShape>> {
  const shape = z.object({ repository: z.object({ pullRequest: standingShape }) });
  return (await graphql(rest, STANDING, { number }, shape)).repository.pullRequest;
}

/** `unstable` means that the only failing checks are not required. */
const mergeable = ["clean", "has_hooks", "unstable"];

const reasons: Partial<Record<string, string>> = {
  blocked: "the branch's protection asks for more, such as an approval, a check or a resolved conversation.",
  behind: "the branch's protection wants the pull request to be up to date with its base.",
  draft: "the pull request is a draft.",
};

/** Why the merge must not be asked for, or null. The state lags a moment behind a push, a review or a check. */
export function obstacleTo({ mergeable_state: state }: Pull, needsReview: boolean): MergeReply | null {
  if (!state || state === "unknown")
    return { later: notYet("GitHub", "it has not worked out whether the pull request can be merged") };
  if (state === "dirty") return { notNow: "it finds a conflict in the pull request" };
  if (needsReview)
    return { later: mergeRefused("GitHub", "the branch's protection asks for an approving review.") };
  if (mergeable.includes(state)) return null;
  return { later: mergeRefused("GitHub", reasons[state] ?? `the pull request's state is ${state}.`) };
}

/** The types of rule that forbid each kind of push. */
const forbiddenBy: Record<RefChange, string[]> = {
  create: ["creation", "required_signatures"],
  advance: ["update", "pull_request", "required_signatures"],
  rewrite: ["update", "pull_request", "required_signatures", "non_fast_forward"],
  delete: ["deletion"],
};

export async function refuseRuledPush(
  rest: Rest,
  project: Project,
  branch: string,
  change: RefChange,
): Promise<void> {
  const forbidden = forbiddenBy[change].filter(
    (type) => type !== "required_signatures" || !project.signingKey,
  );
  const rule = (await rulesOn(rest, branch)).find(({ type }) => forbidden.includes(type));
  if (!rule) return;
  throw new Refusal(
    "conflict",
    `The rule "${rule.type}" of a ruleset on GitHub does not allow the factory to ${change} ${branch}.`,
    `The factory uses no bypass. Exclude ${branchGlob(patternOf(project))} from that ruleset's branches.`,
  );
}
