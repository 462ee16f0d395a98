import type { Cause } from "../contracts/jobs/causes.ts";
import type { Creation, Fact, HistoryEntry } from "../contracts/jobs/fact.ts";
import type { Job } from "../contracts/jobs/job.ts";
import type { StageName } from "../contracts/jobs/stages.ts";
import type { OptionKey } from "../contracts/jobs/wait.ts";
import { createJob } from "./create.ts";
import { historyEntry } from "./history.ts";
import { apply } from "./kernel.ts";
import { told } from "./messages.ts";
import { commentsIn } from "./upgrade.ts";

// A job from before histories were stored gets its own once, when it is upgraded.

/** By the number of each fact. */
type History = Map<number, HistoryEntry>;

/** The versions that noted nothing as `withheld` did not check these either, so they must not be shown as met. */
const laterConditions = [
  "The base's own tests pass on the new code",
  "Every test in the base's reports ran",
  "The gates run as they do on the base",
  "The rules for agents are unchanged",
  "The diff shows all of the change",
  "The base branch is the one that the job started from",
  "All that the agent made is in the change",
  "No ignored file was added by force",
  "It was not reworked after comments on the pull request",
];

/** Comments used to come with the reading of the forge, and not as facts of their own. */
function withComments(job: Job, fact: Fact): Job {
  const comments = commentsIn(fact);
  if (comments.length === 0 || job.stage === "implement") return job;
  const after = structuredClone(job);
  for (const { author, requestsChanges } of comments)
    told(after, {
      type: "told",
      person: author,
      via: "pull",
      what: requestsChanges ? "objection" : "message",
    });
  return after;
}

/** Null if this kernel does not arrive where the job's own did. */
function replayed(stored: Job, creation: Creation, facts: Fact[]): History | null {
  const history: History = new Map();
  let job = createJob(creation);
  try {
    for (const fact of facts) {
      const before = job;
      job = apply(withComments(before, fact), fact);
      const entry = historyEntry(before, fact, job);
      // Its steps say the same, since proving the box was no stage of its own.
      if (entry?.pause?.stage === "prove") entry.pause.stage = "pick_up";
      const unchecked = [
        "The agent gave no caveat",
        "The base branch is the project's",
        ...(before.change.inspected?.withheld ? [] : laterConditions),
      ];
      if (entry?.atMerge)
        entry.atMerge.conditions = entry.atMerge.conditions.filter(
          ({ name, hold }) => hold !== null || !unchecked.includes(name),
        );
      if (entry) history.set(job.seq, entry);
    }
  } catch {
    return null;
  }
  const marks = ({ stage, head, merged, activity }: Job): string =>
    [stage, head, merged, activity.outcome, activity.wait?.id].join();
  return marks(job) === marks(stored) ? history : null;
}

/** An answer does not name its wait's cause, but these options mostly belong to one. */
const causesOfOptions: Partial<Record<OptionKey, Cause>> = {
  merge: "merge",
  adjust: "merge",
  discard: "merge",
  approve: "promote",
  reject: "promote",
};

/** What the stored job and its facts tell by themselves: the waits for a person, and the pull request's reasons for one. */
function pieced(job: Job, facts: Fact[]): History {
  const history: History = new Map();
  const note = (seq: number, entry: HistoryEntry): unknown =>
    history.set(seq, { ...history.get(seq), ...entry });
  const { opened, approval } = job.pull;
  let stage: StageName = "pick_up";
  for (const [index, fact] of facts.entries()) {
    const seq = index + 2;
    if (fact.type === "started") stage = fact.stage;
    if (fact.type === "answered") {
      const cause = causesOfOptions[fact.answer.option] ?? "answer";
      note(fact.answer.waitId, { pause: { stage, cause, forPerson: true } });
      note(seq, { pause: null });
    }
    if (opened && fact.type === "finished" && "landing" in fact.result && fact.result.landing) {
      const approvedBy = approval?.commit === opened.head ? approval.person : null;
      const conditions = opened.holds.map((hold) => ({ name: "It needed no person", hold }));
      note(seq, { atMerge: { commit: opened.head, approvedBy, conditions } });
    }
  }
  const { wait } = job.activity;
  if (wait) note(wait.id, { pause: { stage: job.stage, cause: wait.cause, forPerson: true } });
  return history;
}

/** `facts` are all that follow its creation. */
export const recoveredHistory = (job: Job, creation: Creation, facts: Fact[]): History =>
  replayed(job, creation, facts) ?? pieced(job, facts);
