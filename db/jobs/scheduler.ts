import { randomBytes } from "node:crypto";
import { and, asc, eq, exists, isNotNull, not, or, sql } from "drizzle-orm";
import { isScheduled } from "../../core/contracts/card.ts";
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
    .select({ id, project, holdsSlot, holdsTurn, wants })
    .from(jobs)
    .where(and(not(jobs.ended), or(eq(holdsSlot, true), isNotNull(holdsTurn), isNotNull(wants))))
    .orderBy(asc(jobs.updatedAt));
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

/** Hands out turns, then slots: to resumed jobs first, then to new cards. One worker at a time does so. */
export function schedule(db: Db, slots: number): Promise<void> {
  return db.transaction(async (tx) => {
    await lockOrder(tx);
    let { allotments, free } = allocate(await contenders(tx), slots);
    for (const { id, resource, answer } of allotments) {
      const job = await lockJob(tx, id);
      // It has moved on since it was listed, so the rest may rest on a slot that it still has. That change asks for another round.
      if (job.activity.wants !== resource) return;
      await append(tx, job, answer === "granted" ? { type: answer, resource } : { type: answer });
    }
    while (free > 0 && (await pickUp(tx))) free--;
  });
}
