import type { Db } from "../../db/connect.ts";
import { cardsOfWish, type Wish, type WishedCard } from "../../db/exchanges/wishes.ts";

/** A card that was rolled back, or merged without a release, can still be delivered by a later release. */
const isLost = ({ delivery, archivedAt, column }: WishedCard): boolean =>
  delivery?.state === "reverted" || (archivedAt !== null && column !== "done");

/** A wish's cards that will never be delivered, and those that it is made of without them. */
export async function lostCards(db: Db, wish: Wish): Promise<{ lost: number[]; kept: number[] }> {
  const all = wish.cards.length > 0 ? await cardsOfWish(db, wish) : [];
  const lost = all.filter(isLost);
  // A split card with a lost part is stood in for by its other parts.
  const gone = new Set(lost.flatMap(({ id, parent }) => (parent === null ? [id] : [id, parent])));
  const kept = all.filter(
    ({ id, parent }) => !gone.has(id) && (wish.cards.includes(id) || (parent !== null && gone.has(parent))),
  );
  return { lost: lost.map(({ id }) => id), kept: kept.map(({ id }) => id) };
}
