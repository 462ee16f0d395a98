import { and, count, eq, ne, notInArray, notLike } from "drizzle-orm";
import { STANDBY_SUFFIX } from "../../core/policy/boxes/standby.ts";
import type { Db } from "../connect.ts";
import { lockUntilCommit } from "../locks.ts";
import { placements } from "./tables.ts";

export async function sandboxOf(db: Db, box: string): Promise<string | null> {
  const [row] = await db.select().from(placements).where(eq(placements.box, box));
  return row?.sandbox ?? null;
}

export async function placedBoxes(db: Db, except: string[] = []): Promise<string[]> {
  return (await db.select().from(placements).where(notInArray(placements.sandbox, except))).map(
    ({ box }) => box,
  );
}

/**
 * Puts a box where `choose` says, given each sandbox's number of boxes. One worker at a time does so. Standbys do not
 * count, since a full sandbox removes one for each new box.
 */
export function place<T extends { url: string }>(
  db: Db,
  box: string,
  choose: (held: Map<string, number>) => T | undefined,
): Promise<T | undefined> {
  return db.transaction(async (tx) => {
    await lockUntilCommit(tx, "place");
    const others = await tx
      .select({ sandbox: placements.sandbox, boxes: count() })
      .from(placements)
      .where(and(ne(placements.box, box), notLike(placements.box, `%${STANDBY_SUFFIX}`)))
      .groupBy(placements.sandbox);
    const chosen = choose(new Map(others.map((row) => [row.sandbox, row.boxes])));
    if (!chosen) return undefined;
    const sandbox = chosen.url;
    await tx
      .insert(placements)
      .values({ box, sandbox })
      .onConflictDoUpdate({ target: placements.box, set: { sandbox } });
    return chosen;
  });
}

/** Notes boxes that were found on a sandbox. It may be one that had another address before, which is not `listed`. */
export async function adopt(db: Db, sandbox: string, boxes: string[], listed: string[]): Promise<void> {
  if (boxes.length === 0) return;
  await db
    .insert(placements)
    .values(boxes.map((box) => ({ box, sandbox })))
    .onConflictDoUpdate({
      target: placements.box,
      set: { sandbox },
      setWhere: notInArray(placements.sandbox, listed),
    });
}

export async function unplace(db: Db, box: string): Promise<void> {
  await db.delete(placements).where(eq(placements.box, box));
}
