import { z } from "zod";
import { columns } from "../../core/contracts/card.ts";
import { deliveryStates } from "../../core/contracts/releases/production.ts";
import { productPath } from "../../core/formats/links.ts";
import type { Db } from "../../db/connect.ts";
import {
  cardsOfWish,
  readWish,
  updateWish,
  type Wish,
  type WishedCard,
  wishesIn,
} from "../../db/exchanges/wishes.ts";
import { dropReports, fileReport } from "../../db/notices/reports.ts";

export const progressSchema = z.array(
  z.object({
    id: z.int(),
    title: z.string(),
    column: z.enum(columns),
    delivered: z.boolean(),
    delivery: z.enum(deliveryStates).nullable().describe("Null until it is merged"),
  }),
);

/** A card that was split is delivered with its parts. One whose issue was closed by hand has nothing left to deliver. */
function isDelivered(card: WishedCard, all: WishedCard[]): boolean {
  if (card.delivery) return card.delivery.state === "delivered";
  if (card.column !== "done") return false;
  if (card.news === "split") return all.every((other) => other.parent !== card.id || isDelivered(other, all));
  return card.news === null;
}

/** A card that was archived before it was done is no longer waited for. */
export async function progressOf(db: Db, wish: Wish): Promise<z.infer<typeof progressSchema>> {
  const all = (wish.cards.length > 0 ? await cardsOfWish(db, wish) : []).filter(
    ({ archivedAt, column }) => !archivedAt || column === "done",
  );
  return all.map((card) => ({
    ...card,
    delivered: isDelivered(card, all),
    delivery: card.delivery?.state ?? null,
  }));
}

export const reportKey = ({ id }: Wish): string => `wish ${id}`;

/** Tells each requester whose cards are all delivered, once. After a rollback or a revert, it takes that back. False if no wish is left to watch. */
export async function announceDeliveries(db: Db, publicUrl: string, project: string): Promise<boolean> {
  const watched = await wishesIn(db, project, ["building", "delivered"]);
  for (const seen of watched) {
    const progress = await progressOf(db, seen);
    const state =
      progress.length > 0 && progress.every(({ delivered }) => delivered) ? "delivered" : "building";
    if (state === seen.state) continue;
    await db.transaction(async (tx) => {
      const wish = await readWish(tx, seen.id);
      if (wish.state !== seen.state || wish.cards.length !== seen.cards.length) return;
      await updateWish(tx, wish, { state });
      if (state === "building") return dropReports(tx, wish.project, [reportKey(wish)]);
      await fileReport(tx, publicUrl, {
        project: wish.project,
        key: reportKey(wish),
        person: wish.requester,
        title: `Delivered: ${wish.requirement?.title}`,
        message: `${wish.requester}, all that you asked for is delivered. Does it work?`,
        path: productPath(wish.project, wish.id),
      });
    });
  }
  return watched.length > 0;
}
