import type { NewCard, Tracker } from "../../core/ports/tracker.ts";
import type { Database } from "../connect.ts";
import { originOf, readCard } from "./cards.ts";
import { moveCards, restoreCards } from "./moves.ts";

/** Calls with one key take turns, since a tracker would open an issue for each that it got at once. */
export async function createCard(
  { db, locks }: Pick<Database, "db" | "locks">,
  project: string,
  tracker: Tracker,
  card: NewCard,
): Promise<number> {
  const origin = originOf(card);
  if (origin === undefined) return tracker.create(card);
  return locks.hold(`create ${origin}`, async () => {
    const id = await tracker.create(card);
    // A job has one revert card. If that was archived, asking again has to bring it back.
    const earlier = card.revert && (await readCard(db, project, id));
    if (earlier?.archivedAt && earlier.column === "backlog")
      await db.transaction(async (tx) => {
        await restoreCards(tx, project, [id]);
        await moveCards(tx, project, [id], { column: "todo", top: true });
      });
    return id;
  });
}
