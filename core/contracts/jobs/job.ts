import type { Ticket } from "../card.ts";
import type { LoadedManifest, PlanApproval } from "../projects/manifest.ts";
import type { ReleaseProposal } from "../releases/production.ts";
import type { Via } from "../thread.ts";
import type { Effect, EffectOf, PassTask, ResultOf } from "./effect.ts";
import type { Change, ForgeView, Proof, Release, Reversal, Review, Validation } from "./evidence.ts";
import type { Ahead, Place } from "./queue.ts";
import type { StageName } from "./stages.ts";
import type { PersonWait } from "./wait.ts";

export const outcomes = ["done", "split", "unchanged", "skipped", "discarded", "stopped"] as const;
export type Outcome = (typeof outcomes)[number];

export interface OpenEffect {
  key: number;
  effect: Effect;
  startedAt: number;
  launched: boolean;
  failures: number;
}

/** Tries used since a person last answered. */
export interface Attempts {
  repair: number;
  reviewRepair: number;
  suppressionRepair: number;
  recovery: number;
  review: number;
  conflict: number;
  outage: number;
  lostCheck: number;
  ciRepair: number;
  feedback: number;
  /** Limits in a row that had no reset time, with no turn made in between. */
  limit: number;
  /** Waits that the tech-lead's rules have ended. */
  retried: number;
  /** How many repairs had been made when a red gate last had the base merged in. */
  caughtUpAt: number | null;
  /** A person has handed the work back without a note, so no agent repairs it unasked. */
  byHand: boolean;
}

export interface Promotion extends Required<Omit<ReleaseProposal, "version">> {
  /** The environments and workflows that were seen to run the change. */
  reached: { name: string; confirmed: boolean }[];
  proposedVersion: string | null;
  /** The person who has asked for the change to be undone. */
  revertedBy: string | null;
  /** Sealed, and not yet turned into a tag. */
  approval: { commit: string; version: string | null; person: string; rollback: boolean } | null;
  /** What production should run. `own` is false if a newer release brought the job's commit along. */
  release: (Release & { own: boolean; rollback: boolean; at: number }) | null;
}

/** A wait that ends by itself. */
export interface Sleep {
  cause: "retry" | "usage_limit" | "daily_cap" | "rate_limit" | "ci" | "merge_queue" | "pull_request";
  until: number;
  message: string;
  /** What a person may answer meanwhile, although nobody has to. */
  offer?: PersonWait;
}

/** What is known of the checks across the commits of a pull request. */
export interface CiHistory {
  /** When its first commit was pushed, and its latest. */
  firstAt: number;
  since: number;
  seen: string[];
  everRed: string[];
  /** The commit whose red checks had no log. */
  logless: string | null;
}

type OneOf<T> = { [K in keyof T]: Pick<T, K> & { [Other in Exclude<keyof T, K>]?: never } }[keyof T];

/** What a job is doing. It has exactly one of these fields, so `activity.wait` also asks whether it waits. */
export type Activity = OneOf<{
  /** Its next effect, or the open one. Null only inside the kernel, until that has decided. */
  effect: Effect | null;
  wait: PersonWait;
  sleep: Sleep;
  /** `slot`, or the name of a turn. */
  wants: string;
  outcome: Outcome;
}>;

/** A person's pull request, which the job looks after. The job's branch is that person's, and only ever gains commits. */
export interface PullOrigin {
  kind: "pull";
  number: number;
  /** The base branch's tip as it was last read. The rules come from there, since the branch may be far behind. */
  baseTip: string | null;
  /** How often the job has pushed. */
  pushes: number;
  /** The pull request has the result of all the thread's entries up to this fact. */
  answeredAt: number;
  /** The unpushed work acts on what people have written, so without that work it has to be done again. */
  heeding: boolean;
  /** The fact at which unpushed work was last dropped. What the agent said before that is about nothing. */
  droppedAt: number;
}

export type Origin =
  | PullOrigin
  /** A card that came out of a split cannot be split again. */
  | { kind: "ticket"; canSplit: boolean }
  /** A schedule filed it, so there may be nothing to do. It is not split, since the next run would not wait for its parts. */
  | { kind: "schedule" }
  /** A ticket that starts from the work of the card's earlier job. */
  | { kind: "earlier_work"; job: string; adopted: boolean }
  /** Git undoes the change first. Once it has `tried`, an agent is only needed if there was a `conflict`. */
  | { kind: "revert"; reversal: Reversal; tried: boolean; conflict: string | null };

export interface TicketRecord {
  hash: string | null;
  criteria: string[];
  /** From its front matter. It goes before the manifest's. */
  planApproval: PlanApproval | null;
  /** Why the text, which is newer than the pinned ticket, is not to be trusted. */
  doubt: string | null;
  /** The doubted text that a person was asked about. */
  shown: { hash: string; accepted: boolean } | null;
  /** The tickets that it is to be split into, and then their cards. */
  children: Ticket[] | null;
  childCards: number[];
}

/** What the next pass that writes is told. */
export interface Assignment {
  task: PassTask;
  /** The task to go back to once a conflict is resolved. */
  interrupted: PassTask | null;
  /** Why the last try at `task` did not do. */
  setback: string | null;
  plan: string | null;
  /** `made` once the planning pass has run. */
  planning: "open" | "made" | "approved";
  /** The pass that a message has just interrupted, while its box still stands. */
  steered: { key: number; pass: EffectOf<"pass"> } | null;
}

/** How far the job has got with its card's thread. Both numbers are those of facts. */
export interface ThreadRecord {
  /** The newest message or edit that a pass that writes has yet to deal with. */
  unread: { at: number; person: string | null; via: Via } | null;
  /** Such a pass has dealt with all entries up to here. */
  settledAt: number;
}

/** A person has taken the work over. */
export interface Takeover {
  person: string;
  /** What came of the push. Null until it was tried. */
  push: ResultOf<"hand_over"> | null;
}

/** What the agent has said of the change, over all its passes. It is no evidence. */
export interface ChangeReport {
  title: string | null;
  summary: string;
  /** The repository's pull request template, if the agent has filled it in. */
  filledTemplate?: string;
  /** The summaries of the latest passes that came after it. */
  updates: string[];
  caveats: string[];
}

export interface ChangeRecord {
  inspected: Change | null;
  review: Review | null;
  report: ChangeReport | null;
  /** The latest commit of a pass, while it is not pushed. It outlasts a merge by hand. */
  unpushed: string | null;
  /** Conflicts that the agent settled without seeing both sides. */
  unmarkedConflicts: string[];
  /** These three are as in `PassResult`, for all the job's passes. */
  leftOut: string[];
  forced: string[];
  staged: string[];
  /** Findings of the secret scan that a person has let through. */
  allowedSecrets: string[];
}

export interface GatesRecord {
  /** There only during the stage `prove`. */
  proof: Proof | null;
  validation: Validation | null;
  ahead: Ahead | null;
  /** What a person has said to go on with: a base that is red, or a gate that lacked memory or a host. */
  despite: { redBase: boolean; memory: boolean; network: boolean };
  /** The gates that gave two results on one commit. */
  flaky: string[];
  /** A gate that did so on the untouched base. */
  flakyOnBase: string | null;
  /** Whether the changed tests fail on the base. It outlasts the factory's own merge of the base. */
  testsOnBase: { commit: string; fail: boolean | null } | null;
}

export interface PullRecord {
  /** The pull request as it was last written, with the reasons that it gave for needing a person. */
  opened: { number: number; url: string | null; head: string; holds: string[] } | null;
  /** The tip of the job's branch on the forge that `head` has taken in. */
  seenTip: string | null;
  forge: ForgeView | null;
  ci: CiHistory | null;
  /** How many comments on it have reached the job. */
  comments: number;
  /** A pass has ended since it was last written, so it lacks that pass's report and replies. */
  outdated: boolean;
  /** The news of the forge that the job was last woken for, until it has read the forge itself. */
  noticed: string | null;
  /** A person asked for changes, so a person looks at the result. */
  adjustedBy: string | null;
  /** `despite` names the checks that the person has waived. */
  approval: { commit: string; person: string; despite?: string[] } | null;
  /** Why the repository refused the last push. Meanwhile each pass makes one commit of all that is not pushed. */
  refusal: string | null;
  /** The forge's own merge queue has this commit. */
  enqueued: { commit: string; until: number } | null;
  /** The base branch just before the merge, if what landed is the job's very tree. */
  landedOn: string | null;
}

/** Raise it with any change of `Job`'s shape, and add the step to `upgrade`. */
export const JOB_VERSION = 4;

/** One attempt at a card. It is plain JSON, and follows from the journal alone. */
export interface Job {
  version: typeof JOB_VERSION;
  id: string;
  project: string;
  card: number;
  origin: Origin;
  branch: string;
  seq: number;
  updatedAt: number;
  /** When a person last answered `resume`, or 0. */
  resumedAt: number;

  stage: StageName;
  activity: Activity;
  /** The effect that has started and has no result yet. It stays open while the job waits to try it again. */
  open: OpenEffect | null;
  /** Decided, and becomes the outcome after the clean-up. */
  ending: { outcome: Outcome; message: string } | null;
  slot: boolean;
  turn: string | null;
  place: Place | null;
  /** To be done before the stage goes on. */
  repin: boolean;
  resync: "branch" | "base" | null;
  takeover: Takeover | null;
  /** Goes in front of the next question. */
  notice: string | null;

  pin: LoadedManifest | null;
  baseBranch: string | null;
  /** `baseBranch` is one that the ticket names, and not the project's. Nothing is deployed or released from there. */
  onSideBranch: boolean;
  /** The branch that a person was asked to have in place of the job's first base branch. */
  otherBase: { from: string; to: string; accepted: boolean } | null;
  /** The base-branch commit that `head` contains. */
  base: string | null;
  head: string | null;
  merged: boolean;

  ticket: TicketRecord;
  thread: ThreadRecord;
  assignment: Assignment;
  change: ChangeRecord;
  gates: GatesRecord;
  pull: PullRecord;
  promotion: Promotion;

  attempts: Attempts;
  /** `estimated`: some of `knownUsd` is for a model without a price. */
  spend: { knownUsd: number; complete: boolean; turns: number; estimated: boolean };
  /** What the budget is counted from, and which size limits a person has waived. */
  allowance: { fromUsd: number; fromTurns: number; anySize: boolean };
}

/** A job after its pickup, as the stages see it. */
export type PinnedJob = Job & { pin: LoadedManifest; baseBranch: string; base: string; head: string };

export const isPinned = (job: Job): job is PinnedJob => job.pin !== null;

/** Null unless the job looks after a person's pull request. */
export const personsPull = ({ origin }: Job): PullOrigin | null => (origin.kind === "pull" ? origin : null);

/** The commit of the base branch that agents take their rules from. */
export const rulesCommit = (job: PinnedJob): string => personsPull(job)?.baseTip ?? job.base;

/** The commit of the job's work that is not on the base branch, or not in the person's pull request, if there is any. */
export function unmergedWork(job: Job): string | null {
  if (job.merged) return job.change.unpushed;
  return job.head === (personsPull(job) ? job.pull.seenTip : job.base) ? null : job.head;
}

/** What an answer would be for. */
export const answerable = (job: Job): PersonWait | null =>
  job.activity.wait ?? job.activity.sleep?.offer ?? null;

/** What it takes to undo a merged job. */
export const reversalOf = (job: PinnedJob): Reversal => ({
  card: job.card,
  commit: job.head,
  before: job.pull.landedOn,
});

/** The base branch that a ticket has to name in order to go where this job goes. */
export const sideBranchOf = (job: Job): string | null => (job.onSideBranch ? job.baseBranch : null);

/** The change that git has yet to undo, if the job is a revert. */
export const revertDue = ({ origin }: Job): Reversal | null =>
  origin.kind === "revert" && !origin.tried ? origin.reversal : null;

export const canSplit = ({ origin }: Job): boolean => origin.kind === "ticket" && origin.canSplit;

/** Whether a person has approved the job's present head. */
export const isApproved = (job: Job): boolean => job.pull.approval?.commit === job.head;

/** Whether a person has to approve the plan, and has not yet. */
export const awaitsPlanApproval = ({ origin, ticket, pin, assignment }: PinnedJob): boolean =>
  origin.kind !== "revert" &&
  origin.kind !== "pull" &&
  (ticket.planApproval ?? pin.manifest.plan_approval) === "always" &&
  assignment.planning !== "approved";

/**
 * Whether the open effect has to be cut short: the job is ending, a person takes over, its pass has missed a message, or
 * it checks content that the job no longer expects.
 */
export function isCutShort({ open, ending, takeover, thread, gates }: Job): boolean {
  if (!open) return false;
  if (open.effect.ahead) return open.effect.ahead !== gates.ahead?.round;
  if (ending) return open.effect.kind !== "clean_up";
  if (takeover) return "box" in open.effect;
  return open.effect.kind === "pass" && (thread.unread?.at ?? 0) > open.key;
}
