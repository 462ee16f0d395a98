import { short } from "../contracts/card.ts";
import type {
  AnswerRecord,
  Cost,
  GateRecord,
  ManifestHash,
  MergeRecord,
  PassRecord,
} from "../contracts/receipts.ts";
import { costText } from "../formats/spend.ts";

export const counted = (count: number, noun: string, plural = `${noun}s`): string =>
  `${count} ${count === 1 ? noun : plural}`;
export const when = (time: string): string => `${time.slice(0, 10)} at ${time.slice(11, 16)} UTC`;
export const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
const commits = (ids: string[]): string => ids.map(short).join(", ");

export function costWords({ usd, knownUsd, estimated }: Cost): string {
  if (usd === null && knownUsd === 0) return "unknown";
  const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
  return costText({ costUsd: usd, knownCostUsd: knownUsd, estimated }, dollars);
}

function agentLines(passes: PassRecord[]): string[] {
  if (passes.length === 0) return ["No agent worked on it."];
  const roles = new Map<string, string[]>();
  for (const { agent, models, metered, role } of passes) {
    const model = models.length > 0 ? models.join(" and ") : "a model that is not known";
    const who = `The agent ${agent ?? "(not recorded)"}, with ${model}${metered ? "" : " (not metered)"},`;
    roles.set(who, [...(roles.get(who) ?? []), role]);
  }
  return [...roles].map(
    ([who, made]) => `${who} made ${counted(made.length, "pass", "passes")}: ${made.join(", ")}.`,
  );
}

function costLine({ cost, otherJobs, passes, job }: MergeRecord): string {
  const adopted = passes.some((pass) => pass.job !== job)
    ? ", with the earlier work that this job started from"
    : "";
  const others = otherJobs.map((other) => costWords(other.cost)).join(", ");
  const rest = others && ` The card had ${counted(otherJobs.length, "other job")} before (cost: ${others}).`;
  return `Its cost is ${costWords(cost)}${adopted}.${rest}`;
}

function manifestLines({ git: { manifest, pinnedManifest: pinned } }: MergeRecord): string[] {
  const described = ({ commit, sha256 }: ManifestHash): string =>
    `${short(commit)}, ${sha256 ? `whose manifest has SHA-256 ${sha256}` : "which has no manifest of its own"}`;
  if (!manifest)
    return ["The manifest's hash is not known, since the repository no longer had the job's base."];
  const differs = pinned && pinned.sha256 !== manifest.sha256;
  return [
    `It was built on ${described(manifest)}.`,
    ...(differs ? [`The job had pinned its rules, such as merge_policy, from ${described(pinned)}.`] : []),
  ];
}

const results: Record<GateRecord["result"], string> = {
  passed: "passed",
  failed: "FAILED",
  missing_program: "FAILED for a missing program",
  setup_failed: "DID NOT RUN, since setup failed",
  not_run: "DID NOT RUN",
};

function gateLine({ name, commit, blocking, result, flaky, afterMerge, ahead }: GateRecord): string {
  const flakiness = flaky ? " It both failed and passed there." : "";
  return `The ${blocking ? "gate" : "advisory gate"} ${name} ${results[result]} on ${ahead ? "the tree of " : ""}${short(commit)}${ahead ? ", ahead of its turn" : ""}${afterMerge ? ", after the merge" : ""}.${flakiness}`;
}

const previews = { started: "started", failed: "FAILED", not_run: "DID NOT RUN" };

const previewLine = ({ preview }: MergeRecord): string | null =>
  preview && `The preview ${previews[preview.result]} on ${short(preview.commit)}.`;

function checksLine({ checks }: MergeRecord): string {
  if (!checks) return "The forge's checks were not read.";
  const { state, commit, reported, unmet, waivedBy } = checks;
  if (state === "passed")
    return reported
      ? `The forge's ${counted(reported, "check")} passed on ${short(commit)}.`
      : "No check of the forge is on record.";
  const which = unmet.length > 0 ? ` (${unmet.join(", ")})` : "";
  return `The forge's checks had NOT passed on ${short(commit)}: ${state}${which}.${waivedBy ? ` ${waivedBy} waived them.` : ""}`;
}

function reviewLine({ review, reviewMode, git }: MergeRecord): string {
  if (!review)
    return reviewMode === "off" ? "There was no review: review_mode is off." : "There was NO review.";
  const { commit, verdict, criteria, findings } = review;
  const later = commit === git.gated?.commit ? "" : " The branch changed after that.";
  if (!verdict) return `The reviewing agent gave NO verdict on ${short(commit)}.${later}`;
  const found = Object.entries(findings).flatMap(([severity, count]) =>
    count > 0 ? `${count} ${severity}` : [],
  );
  const total = criteria.passed + criteria.failed;
  const met =
    total > 0 ? `, and passed ${criteria.passed} of ${counted(total, "criterion", "criteria")}` : "";
  return `The reviewing agent ${verdict === "approve" ? "approved" : "REJECTED"} ${short(commit)}${met}. Findings: ${found.join(", ") || "none"}.${later}`;
}

function answerLine({ person, option, cause, commit, sealed, at }: AnswerRecord): string {
  const of = commit ? ` ${short(commit)}` : "";
  if (option === "merge") return `${person} approved the merge of${of} on ${when(at)}.`;
  const how = sealed ? "" : ", by a reply on the issue, which has no seal";
  return `${person} answered "${option}" to ${cause ? `the wait "${cause}"` : "a wait"} on ${when(at)}${how}.`;
}

function authorityLines({ mergedBy, approvedBy, approvedOnForge, unmetConditions }: MergeRecord): string[] {
  const why = approvedBy
    ? `on the approval of ${approvedBy}`
    : unmetConditions
      ? "under merge_policy: auto, with no person's approval"
      : "on grounds that were not recorded";
  const by = {
    factory: `The factory merged it, ${why}.`,
    merge_queue: `The factory put it in the forge's merge queue, ${why}.`,
    person: "It was merged BY HAND, outside the factory.",
  }[mergedBy];
  return [
    ...(approvedOnForge.length > 0
      ? [`On the forge, it was approved by ${approvedOnForge.join(", ")}.`]
      : []),
    by,
    ...(unmetConditions?.length
      ? [
          "These conditions of an automatic merge did not hold:",
          ...indented(unmetConditions.map((it) => `- ${it}`)),
        ]
      : []),
  ];
}

function treeLine({ commit, git: { tree, parents, gated } }: MergeRecord): string {
  if (!gated) return "It was merged before any gate had run on it.";
  if (!gated.tree)
    return `It is NOT KNOWN whether what landed is the tree of ${short(gated.commit)}, which was gated.`;
  if (gated.tree !== tree) return `What landed is NOT the tree of ${short(gated.commit)}, which was gated.`;
  const how =
    gated.commit === commit ? "as it was" : parents.length > 1 ? "by a merge commit" : "squashed or rebased";
  return `What landed, ${how}, is the very tree of ${short(gated.commit)}, which was gated.`;
}

/** One merge in plain words, a sentence or two for each line. */
export function mergeStory(merge: MergeRecord): string[] {
  const { card, branch, sideBranch, commit, at, pullRequest, reverts, ticketSha256, changedByPerson, git } =
    merge;
  const pushed = git.pushed.length > 0 ? `: ${commits(git.pushed)}` : "";
  const lines = [
    reverts && `It reverts card ${reverts.card}, which had landed as ${short(reverts.commit)}.`,
    ticketSha256 ? `Its ticket has SHA-256 ${ticketSha256}.` : "Its ticket's hash was not recorded.",
    ...agentLines(merge.passes),
    merge.personsPull
      ? `It is A PERSON's pull request${pushed}. The factory added ${git.commits.length > 0 ? commits(git.commits) : merge.passes.length > 0 ? "no commit that landed as such" : "nothing"}.`
      : changedByPerson && `A PERSON pushed to its branch, so not all of the change is the agent's${pushed}.`,
    costLine(merge),
    ...manifestLines(merge),
    ...merge.gates.filter(({ afterMerge }) => !afterMerge).map(gateLine),
    previewLine(merge),
    checksLine(merge),
    reviewLine(merge),
    ...merge.answers.map(answerLine),
    ...authorityLines(merge),
    treeLine(merge),
    ...merge.gates.filter(({ afterMerge }) => afterMerge).map(gateLine),
  ];
  const through = pullRequest === null ? "" : `, through pull request ${pullRequest}`;
  return [
    `Card ${card} was merged into ${sideBranch ? "the side branch " : ""}${branch} as ${short(commit)} on ${when(at)}${through}.`,
    ...indented(lines.filter((line) => typeof line === "string")),
  ];
}
