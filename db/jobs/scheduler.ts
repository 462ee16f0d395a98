import { randomBytes } from "node:crypto";
import { and, asc, eq, exists, inArray, isNotNull, not, or, sql } from "drizzle-orm";
import { isScheduled } from "../../core/contracts/card.ts";
import type { Place } from "../../core/contracts/jobs/queue.ts";
import { allocate, type Contender, nextToStart } from "../../core/policy/board/scheduling.ts";
import { fixesBase } from "../../core/policy/red-base.ts";
import { readCard } from "../board/cards.ts";
import { pickupHold, todoQueue } from "../board/pickup.ts";
import { lockOrder } from "../board/places.ts";
import { cards } from "../board/tables.ts";
import type { Db } from "../connect.ts";
import { asProject } from "../projects/projects.ts";
import { projects } from "../projects/tables.ts";
import { append, lockJob, openJournal } from "./journal.ts";
import { jobs } from "./tables.ts";

/** Everyone who holds or wants something, longest waiting first. */
function contenders(tx: Db): Promise<Contender[]> {
  const { id, project, holdsSlot, holdsTurn, wants } = jobs;
  return tx
    .select({ id, project, holdsSlot, holdsTurn, wants, place: sql<Place | null>`${jobs.state} -> 'place'` })
    .from(jobs)
    .where(and(not(jobs.ended), or(eq(holdsSlot, true), isNotNull(holdsTurn), isNotNull(wants))))
    .orderBy(asc(jobs.updatedAt));
}

/** Those of the jobs that somebody's checks ahead are built on, which have left their line by merging. */
async function mergedAmong(tx: Db, all: Contender[]): Promise<Set<string>> {
  const inLine = new Set(all.flatMap(({ id, place }) => (place ? id : [])));
  const gone = all.flatMap(({ place }) => place?.assumes?.job ?? []).filter((id) => !inLine.has(id));
  if (gone.length === 0) return new Set();
  const rows = await tx
    .select({ id: jobs.id })
    .from(jobs)
    .where(and(inArray(jobs.id, gone), sql`${jobs.state} ->> 'merged' = 'true'`));
  return new Set(rows.map(({ id }) => id));
}

/** Starts the next card of the project that has gone longest without. False if no card can start. */
async function pickUp(tx: Db): Promise<boolean> {
  const hasWork = tx
    .select({ id: cards.id })
    .from(cards)
    .where(and(eq(cards.project, projects.name), eq(cards.column, "todo")));
  const rotation = await tx
    .select()
    .from(projects)
    .where(exists(hasWork))
    .orderBy(sql`${projects.lastServedAt} nulls first`, asc(projects.createdAt));
  for (const project of rotation.map(asProject)) {
    const todo = await todoQueue(tx, project.name);
    if (todo.every(({ blocked }) => blocked !== null)) continue;
    const held = (await pickupHold(tx, project)) !== null;
    // Pull requests pile up while the base is red, so their limit must not hold the card that fixes it.
    const unlimited = { ...project, maxWaitingPullRequests: Infinity };
    const fix = held ? todo.find(({ isFix, blocked }) => isFix && blocked === null) : undefined;
    const ready = nextToStart(todo, held) ?? (fix && !(await pickupHold(tx, unlimited)) ? fix : undefined);
    const card = ready && (await readCard(tx, project.name, ready.id, true));
    if (card?.column !== "todo") continue;
    const id = randomBytes(6).toString("hex");
    // The parts of a split would each stop on the red base.
    const job = {
      id,
      project: project.name,
      card: card.id,
      canSplit: card.parent === null && !fixesBase(card),
    };
    const origin = {
      ...(fixesBase(card) && { fixesBase: true }),
      ...(isScheduled(card) && { scheduled: true }),
      ...(card.pull && { pull: { number: card.pull.number, branch: card.pull.branch } }),
      reverts: card.reverts ?? undefined,
      continues: card.startsFrom ?? undefined,
    };
    await openJournal(
      tx,
      { type: "created", at: Date.now(), ...job, ...origin },
      { title: card.title, body: card.body },
    );
    await tx
      .update(projects)
      .set({ lastServedAt: sql`clock_timestamp()` })
      .where(eq(projects.name, project.name));
    return true;
  }
  return false;
}

/** Hands out turns, then slots: to jobs first, then to new cards. One worker at a time does so. */
export function schedule(db: Db, slots: number): Promise<void> {
  return db.transaction(async (tx) => {
    await lockOrder(tx);
    const all = await contenders(tx);
    let { allotments, free } = allocate(all, slots, await mergedAmong(tx, all));
    for (const { to, fact } of allotments) {
      const job = await lockJob(tx, to.id);
      // It has moved on since it was listed, so the rest may rest on a slot that it still has. That change asks for another round.
      if ((job.activity.wants ?? null) !== to.wants || job.place?.since !== to.place?.since) return;
      await append(tx, job, fact);
    }
    while (free > 0 && (await pickUp(tx))) free--;
  });
}
