import { randomBytes } from "node:crypto";
import { and, asc, eq, exists, isNotNull, not, or, sql } from "drizzle-orm";
import { SLOT } from "../../core/lifecycle/settle.ts";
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
function contenders(tx: Db) {
  const { id, project, holdsSlot, holdsTurn, wants } = jobs;
  return tx
    .select({ id, project, holdsSlot, holdsTurn, wants })
    .from(jobs)
    .where(and(not(jobs.ended), or(eq(holdsSlot, true), isNotNull(holdsTurn), isNotNull(wants))))
    .orderBy(asc(jobs.updatedAt));
}

async function offer(tx: Db, id: string, resource: string, free: boolean): Promise<boolean> {
  const job = await lockJob(tx, id);
  if (job.wants !== resource) return false;
  await append(tx, job, free ? { type: "granted", resource } : { type: "queued" });
  return true;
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
    const held = (await pickupHold(tx, project)) !== null;
    // A red production does not wait for other pull requests to be answered.
    const ready = (await todoQueue(tx, project.name)).find(
      ({ blocked, isRevert }) => blocked === null && (isRevert || !held),
    );
    const card = ready && (await readCard(tx, project.name, ready.id, true));
    if (card?.column !== "todo") continue;
    const id = randomBytes(6).toString("hex");
    const job = { id, project: project.name, card: card.id, canSplit: card.parent === null };
    await openJournal(
      tx,
      { type: "created", at: Date.now(), ...job, ...(card.reverts && { reverts: card.reverts }) },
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
    const all = await contenders(tx);
    const taken = new Set(all.map(({ project, holdsTurn }) => `${project} ${holdsTurn}`));
    let free = slots - all.filter(({ holdsSlot }) => holdsSlot).length;

    for (const { id, project, wants, holdsSlot } of all) {
      if (wants === null || wants === SLOT) continue;
      const turn = `${project} ${wants}`;
      if (!taken.has(turn)) {
        if (await offer(tx, id, wants, true)) taken.add(turn);
      } else if (holdsSlot && (await offer(tx, id, wants, false))) {
        free++;
      }
    }
    for (const { id, wants } of all) {
      if (wants === SLOT && free > 0 && (await offer(tx, id, SLOT, true))) free--;
    }
    while (free > 0 && (await pickUp(tx))) free--;
  });
}
