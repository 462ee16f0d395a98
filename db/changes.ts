import { sql } from "drizzle-orm";
import type { Sql } from "postgres";
import type { ChangeNotice } from "../core/contracts/views.ts";
import type { Db } from "./connect.ts";
import { projects } from "./projects/tables.ts";

const CHANNEL = "beeverforge";

/** Hints that something is worth reading again. One may be lost, so nothing relies on them alone. */
export interface Changes {
  /** Returns the function that ends the subscription. */
  subscribe(listener: (change: ChangeNotice) => void): () => void;
}

/** Inside a transaction, it is delivered with the commit. */
export async function announce(db: Db, change: ChangeNotice): Promise<void> {
  await db.execute(sql`select pg_notify(${CHANNEL}, ${JSON.stringify(change)})`);
}

/** For what holds cards back in any project. */
export async function announceToBoards(db: Db): Promise<void> {
  for (const { name } of await db.select({ name: projects.name }).from(projects))
    await announce(db, { topic: "board", project: name });
}

export async function listenForChanges(pool: Sql): Promise<Changes> {
  const listeners = new Set<(change: ChangeNotice) => void>();
  await pool.listen(CHANNEL, (payload) => {
    const change: ChangeNotice = JSON.parse(payload);
    for (const listener of listeners) listener(change);
  });
  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
