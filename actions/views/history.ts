import { LRUCache } from "lru-cache";
import type { Creation, Fact } from "../../core/contracts/jobs/fact.ts";
import { isPinned, type Job } from "../../core/contracts/jobs/job.ts";
import type { JobDetail, PauseView } from "../../core/contracts/views.ts";
import { createJob } from "../../core/lifecycle/create.ts";
import { apply } from "../../core/lifecycle/kernel.ts";
import { SLOT } from "../../core/lifecycle/settle.ts";
import { mergeConditions } from "../../core/policy/merging/conditions.ts";
import { iso } from "./card.ts";

/** A slot that is free is granted sooner than this, and that is no wait worth telling. */
const BRIEF_MS = 2000;
const NOTE_UNITS = 4000;

type History = Pick<JobDetail, "pauses" | "atMerge">;
type Replay = History & { job: Job };

/** A journal only grows, so an open page's next read replays just the new facts. */
const replays = new LRUCache<string, Replay>({ max: 200 });

function causeOf({ outcome, wait, sleep, wants }: Job): string | null {
  if (outcome) return null;
  return wait?.cause ?? sleep?.cause ?? (wants && (wants === SLOT ? "slot" : "turn"));
}

function answerOf({ wait, sleep, seq }: Job, fact: Fact): PauseView["answer"] {
  if (fact.type !== "answered") return null;
  const { person, option, input } = fact.answer;
  const label = (wait ?? sleep?.offer)?.options.find(({ key }) => key === option)?.label ?? option;
  const said = input.note ?? input.version ?? null;
  const note = said && said.length > NOTE_UNITS ? `${said.slice(0, NOTE_UNITS).toWellFormed()} […]` : said;
  return { key: seq + 1, person, label, note };
}

function pausesAfter({ job: before, pauses }: Replay, fact: Fact, job: Job): PauseView[] {
  const cause = causeOf(job);
  if (cause === causeOf(before) && job.wait?.id === before.wait?.id && fact.type !== "answered")
    return pauses;
  const at = iso(fact.at);
  const ended = pauses.flatMap((pause) => {
    if (pause.endedAt) return pause;
    const answer = answerOf(before, fact);
    const brief = !pause.forPerson && !answer && fact.at - Date.parse(pause.startedAt) < BRIEF_MS;
    return brief ? [] : { ...pause, endedAt: at, answer };
  });
  if (!cause) return ended;
  const stage = job.proof ? "pick_up" : job.stage;
  const forPerson = job.wait !== null;
  return [...ended, { key: job.seq, stage, cause, forPerson, startedAt: at, endedAt: null, answer: null }];
}

function advance(replay: Replay, fact: Fact): Replay {
  const before = replay.job;
  const job = apply(before, fact);
  const landed = job.merged && !before.merged && before.stage === "merge" && isPinned(before);
  const atMerge = landed
    ? {
        commit: before.head,
        approvedBy: before.approval?.commit === before.head ? before.approval.person : null,
        conditions: mergeConditions(before),
      }
    : replay.atMerge;
  return { job, atMerge, pauses: pausesAfter(replay, fact, job) };
}

const sameState = (a: Job, b: Job): boolean =>
  (["seq", "stage", "head", "merged", "outcome"] as const).every((field) => a[field] === b[field]) &&
  a.wait?.id === b.wait?.id;

/**
 * What only the job's earlier states can tell, found by replaying its journal. Another version's kernel may
 * have decided otherwise. If the replay does not arrive at the stored job, nothing is told.
 */
export function historyOf(job: Job, journal: { seq: number; fact: Creation | Fact }[]): History {
  const cached = replays.get(job.id);
  let replay = cached && cached.job.seq <= job.seq ? cached : undefined;
  try {
    for (const { fact } of journal.slice(replay?.job.seq ?? 0)) {
      if (fact.type === "created") replay = { job: createJob(fact), pauses: [], atMerge: null };
      else replay &&= advance(replay, fact);
    }
  } catch {
    // A fact that this kernel cannot take is the same case, and must not cost the card its page.
    replay = undefined;
  }
  replays.set(job.id, replay);
  return replay && sameState(replay.job, job)
    ? { pauses: replay.pauses, atMerge: replay.atMerge }
    : { pauses: [], atMerge: null };
}
