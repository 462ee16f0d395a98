import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Work, WorkKind } from "../../core/contracts/work.ts";
import {
  beginTry,
  closeWork,
  endTry,
  findWork,
  type OpenWork,
  openWork,
  type WorkName,
} from "../../db/work/queue.ts";
import { isTransient, type WorkerServices } from "../services.ts";
import type { Handling, Handlings, Try, WorkOutcome } from "./kind.ts";
import { type Routine, routine } from "./routine.ts";

/** Notices make things prompt. This is only for those that get lost. */
export const POLL_MS = 2000;
/** How long the engine has to start a run for work that it was offered. After that the runner does it by itself. */
const OFFER_MS = 3000;
/** A try that lasted this long has worked for a while, so its error starts a new count. */
const SETTLED_MS = 30_000;

/** A try that ends its process throws nothing. This many more than a kind's `tries` are put down to that. */
const SPARE_TRIES = 3;

const keptDying = new Refusal(
  "conflict",
  "The worker ended each time that it tried this, so it has given up.",
  "Its log may say why. Check its memory and its add-ons, and try again.",
);

export type WorkVerdict = "passed" | "failed";

/** Does the rows of the work queue. Any number of processes may, since a row runs under a lock that dies with its process. */
export interface Runner {
  /** The kinds that have a title. */
  titles: [WorkKind, string][];
  /** Begins to run what is due. With `offer`, work that has a title goes to the engine first. */
  start(offer?: (work: OpenWork) => Promise<void>): void;
  /** Runs a row now, although it may not be due. It is only a hint, and is not stored. */
  hurry(kind: WorkKind, key: string): void;
  /** For the engine: runs a row to its end, or waits for whoever does. Null if there is no such work. */
  finish(kind: WorkKind, id: number): Promise<WorkVerdict | null>;
  close(): Promise<void>;
}

interface Running {
  kind: WorkKind;
  lane: string;
  version: number;
  renewed: AbortController;
  /** Null unless this try has finished the work. */
  done: Promise<WorkVerdict | null>;
}

export function createRunner<Kinds extends WorkKind>(
  { db, locks, changes, warn }: Pick<WorkerServices, "db" | "locks" | "changes" | "warn">,
  table: Handlings<Kinds>,
): Runner {
  const kinds = Object.keys(table) as WorkKind[];
  const handlingOf = (kind: WorkKind): Handling => (table as Record<WorkKind, Handling>)[kind];
  const closing = new AbortController();
  const running = new Map<number, Running>();
  const hints = new Map<string, WorkName>();
  const nameOf = ({ kind, key }: WorkName): string => `${kind} ${key}`;
  let scans: Routine | undefined;

  async function afterError(work: Try, error: unknown): Promise<WorkOutcome | undefined> {
    closing.signal.throwIfAborted();
    const { backOffMs, giveUp } = handlingOf(work.kind);
    const retryAt = error instanceof Refusal ? error.hints.retryAt : undefined;
    if (giveUp && (retryAt || !isTransient(error) || work.tries >= giveUp.tries))
      return giveUp.with(work, error);
    // People hear of a refusal on their cards or from doctor. What fails because its project was just removed is no news.
    if (!(error instanceof Refusal) && (await findWork(db, work.id)))
      warn(`The work "${nameOf(work)}"`, error);
    return {
      result: work.result,
      problem: work.problem,
      againAt: retryAt ?? Date.now() + backOffMs(work.tries),
    };
  }

  async function tryOnce(id: number, hurried: boolean, mine: Running): Promise<WorkVerdict | null> {
    const began = Date.now();
    const row = await findWork(db, id);
    // Another process may have done it since it was listed.
    if (!row?.dueAt || (!hurried && row.dueAt.getTime() > began)) return null;
    const { run, backOffMs, giveUp } = handlingOf(row.kind);
    const { dueAt } = row;
    mine.version = row.version;
    await beginTry(db, { ...row, dueAt }, began + backOffMs(row.tries + 1));
    const work = {
      ...row,
      dueAt,
      tries: row.tries + 1,
      hurried,
      closing: closing.signal,
      renewed: mine.renewed.signal,
    };
    let tries = 0;
    const isHopeless = giveUp && row.tries >= giveUp.tries + SPARE_TRIES;
    const outcome = await (isHopeless ? Promise.reject(keptDying) : run(work)).catch((error) => {
      tries = Date.now() - began > SETTLED_MS ? 1 : work.tries;
      return afterError({ ...work, tries }, error);
    });
    const { result = null, problem = null, againAt } = outcome ?? {};
    const againOn = againAt === undefined ? null : new Date(againAt);
    if (outcome)
      await endTry(db, row, {
        result,
        problem,
        dueAt: againOn,
        tries: problem ? tries || work.tries : tries,
      });
    else await closeWork(db, row);
    return againOn ? null : problem ? "failed" : "passed";
  }

  const laneOf = ({ kind, key }: WorkName): string => `${kind} ${handlingOf(kind).lane?.(key) ?? ""}`;
  const hasRoom = (work: WorkName): boolean =>
    [...running.values()].filter(({ lane }) => lane === laneOf(work)).length <
    (handlingOf(work.kind).limit ?? Infinity);

  function begin(work: Pick<Work, "id" | "kind" | "key">, hurried: boolean): Running {
    const mine = {
      kind: work.kind,
      lane: laneOf(work),
      version: Infinity,
      renewed: new AbortController(),
    } as Running;
    running.set(work.id, mine);
    mine.done = locks
      .tryHold(`work ${work.id}`, () => tryOnce(work.id, hurried, mine))
      .catch((error) => void (closing.signal.aborted || warn(`The work "${nameOf(work)}"`, error)))
      .then((held) => {
        running.delete(work.id);
        // Not if another process has it, or the database is away: that would be a busy loop.
        if (held) scans?.poke();
        return held?.value ?? null;
      });
    return mine;
  }

  /** Gives the milliseconds until more is due. */
  async function scan(offer?: (work: OpenWork) => Promise<void>): Promise<number> {
    const hinted = new Map(hints);
    hints.clear();
    let nextAt = Date.now() + POLL_MS;
    for (const work of await openWork(db, kinds, new Date(nextAt), [...hinted.values()])) {
      const hurried = hinted.has(nameOf(work));
      const mine = running.get(work.id);
      if (mine && work.version > mine.version) mine.renewed.abort();
      if (mine || !hasRoom(work) || closing.signal.aborted) {
        if (hurried) hints.set(nameOf(work), work);
      } else if (!hurried && work.dueAt.getTime() > Date.now())
        nextAt = Math.min(nextAt, work.dueAt.getTime());
      else if (!offer || !handlingOf(work.kind).title || work.tries > 0) begin(work, hurried);
      else if (await beginTry(db, work, Date.now() + OFFER_MS))
        offer(work).catch(() => runner.hurry(work.kind, work.key));
    }
    return nextAt - Date.now();
  }

  const unsubscribe = changes.subscribe(
    (change) => change.topic === "work" && change.kind in table && scans?.poke(),
  );
  const runner: Runner = {
    titles: kinds.flatMap((kind) => {
      const { title } = handlingOf(kind);
      return title ? [[kind, title]] : [];
    }),
    start(offer) {
      scans = routine(
        POLL_MS,
        () => scan(offer),
        (error) => warn("Reading the work queue", error),
      );
    },
    hurry(kind, key) {
      hints.set(nameOf({ kind, key }), { kind, key });
      scans?.poke();
    },
    async finish(kind, id) {
      for (let first = true; ; first = false) {
        const work = await findWork(db, id);
        if (work?.kind !== kind) return null;
        if (!work.dueAt) return work.problem ? "failed" : "passed";
        const starts = first && hasRoom(work) && !closing.signal.aborted;
        const verdict = await (running.get(id) ?? (starts ? begin(work, true) : null))?.done;
        if (verdict) return verdict;
        await sleep(POLL_MS / 4, null, { signal: closing.signal });
      }
    },
    async close() {
      unsubscribe();
      closing.abort();
      await scans?.close();
      await Promise.all(
        [...running.values()].map(({ kind, done }) => handlingOf(kind).outlastsShutdown ?? done),
      );
    },
  };
  return runner;
}
