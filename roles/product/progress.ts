import { z } from "zod";
import { columns } from "../../core/contracts/card.ts";
import { productPath } from "../../core/formats/links.ts";
import type { Db } from "../../db/connect.ts";
import { fileReport } from "../../db/reports.ts";
import {
  cardsOfWish,
  readWish,
  updateWish,
  type Wish,
  type WishedCard,
  wishesBeingBuilt,
} from "../../db/wishes.ts";

export const progressSchema = z.array(
  z.object({ id: z.int(), title: z.string(), column: z.enum(columns), delivered: z.boolean() }),
);

/** Done is not enough: a job may have merged and then been skipped before its release. */
function isDelivered(card: WishedCard, all: WishedCard[]): boolean {
  if (card.column !== "done") return false;
  if (card.news === "split") return all.every((other) => other.parent !== card.id || isDelivered(other, all));
  return card.news === "done" || card.news === null;
}

export async function progressOf(db: Db, wish: Wish): Promise<z.infer<typeof progressSchema>> {
  const all = wish.cards.length > 0 ? await cardsOfWish(db, wish) : [];
  return all.map((card) => ({ ...card, delivered: isDelivered(card, all) }));
}

export const reportKey = ({ id }: Wish): string => `wish ${id}`;

/** Tells each requester whose cards are all delivered, once. */
export async function announceDeliveries(db: Db, publicUrl: string): Promise<void> {
  for (const seen of await wishesBeingBuilt(db)) {
    if (!(await progressOf(db, seen)).every(({ delivered }) => delivered)) continue;
    await db.transaction(async (tx) => {
      const wish = await readWish(tx, seen.id);
      if (wish.state !== "building" || wish.cards.length !== seen.cards.length) return;
      await updateWish(tx, wish, { state: "delivered" });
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
}
