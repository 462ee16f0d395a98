import type { Column } from "../../core/contracts/card.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { checkMove } from "../../core/lifecycle/card-table.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { updateIssue, vouch } from "../providers/issues.ts";
import { type Card, cardIs, readCard, shiftCard } from "./cards.ts";
import { lockOrder } from "./places.ts";
import { cards } from "./tables.ts";

// What people do to the place of one card or of several. Each is one transaction, so a refusal leaves all as they were.

/** Without `top` or `before`, the bottom. */
export interface Place {
  column: Column;
  top?: boolean;
  before?: number;
}

function changeEach(
  db: Db,
  project: string,
  ids: number[],
  change: (tx: Db, card: Card) => Promise<void>,
): Promise<void> {
  return db.transaction(async (tx) => {
    await lockOrder(tx);
    for (const id of ids) {
      try {
        await change(tx, await readCard(tx, project, id, true));
      } catch (error) {
        if (ids.length === 1 || !(error instanceof Refusal)) throw error;
        throw new Refusal(
          error.code,
          `No card was changed, because of #${id}. ${error.message}`,
          error.remedy,
        );
      }
    }
  });
}

/** The cards end up next to each other, in the order of `ids`. */
export async function moveCards(db: Db, project: string, ids: number[], place: Place): Promise<void> {
  const { column, top = false, before } = place;
  if (before && ids.length > 1 && ids.includes(before))
    throw new Refusal("invalid", `Card ${before} is one of those that move.`, "Name a card that stays.").at(
      "before",
    );
  await changeEach(db, project, top && !before ? ids.toReversed() : ids, async (tx, card) => {
    if (card.archivedAt)
      throw new Refusal(
        "conflict",
        `Card ${card.id} is archived.`,
        `Restore it with: beeverforge card restore ${project} ${card.id}`,
      );
    checkMove("person", card.column, column);
    await shiftCard(tx, card, column, top, before);
    if (card.column === "backlog" && column === "todo") await vouch(tx, project, card.id);
  });
}

/** Puts a card from Backlog at the top of To do, to start from the work of that job. */
export const restartCard = (db: Db, project: string, id: number, job: string): Promise<void> =>
  db.transaction(async (tx) => {
    await moveCards(tx, project, [id], { column: "todo", top: true });
    await tx.update(cards).set({ startsFrom: job }).where(cardIs(project, id));
  });

async function setArchived(tx: Db, { project, id }: Card, archivedAt: Date | null): Promise<void> {
  await tx.update(cards).set({ archivedAt }).where(cardIs(project, id));
  await announce(tx, { topic: "card", project, card: id });
}

/** An archived card is never in To do. So pickup cannot see it, its issue loses the label, and restoring starts nothing. */
export const archiveCards = (db: Db, project: string, ids: number[]): Promise<void> =>
  changeEach(db, project, ids, async (tx, card) => {
    if (card.archivedAt) return;
    if (card.column === "todo") await shiftCard(tx, card, "backlog", false);
    else if (card.column !== "backlog" && card.column !== "done")
      throw new Refusal(
        "conflict",
        `Card ${card.id} has a job that has not ended.`,
        `Let it finish, or stop it with: beeverforge card stop ${project} ${card.id}`,
      );
    await setArchived(tx, card, new Date());
  });

export const restoreCards = (db: Db, project: string, ids: number[]): Promise<void> =>
  changeEach(db, project, ids, async (tx, card) => {
    if (!card.archivedAt) return;
    await updateIssue(tx, project, card.id, { refused: null });
    await setArchived(tx, card, null);
  });
