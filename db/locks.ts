import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import type { Sql } from "postgres";
import type { Db } from "./connect.ts";

const POLL_MS = 25;

/** Named locks across all processes. A dead process holds none. */
export interface Locks {
  hold<T>(name: string, work: () => Promise<T>): Promise<T>;
  /** Does nothing, and gives null, if the lock is taken. */
  tryHold<T>(name: string, work: () => Promise<T>): Promise<{ value: T } | null>;
}

/** All of a process's locks share one connection, so nested locks can never drain a pool. */
export function advisoryLocks(connection: Sql): Locks {
  // Postgres lets one session take a lock twice, so this process has to keep itself out.
  const held = new Set<string>();

  async function tryHold<T>(name: string, work: () => Promise<T>): Promise<{ value: T } | null> {
    if (held.has(name)) return null;
    held.add(name);
    try {
      const [row] = await connection`select pg_try_advisory_lock(hashtextextended(${name}, 0)) as taken`;
      if (!row?.taken) return null;
      try {
        return { value: await work() };
      } finally {
        // This fails only with the connection, and then the lock is gone too.
        await connection`select pg_advisory_unlock(hashtextextended(${name}, 0))`.catch(() => {});
      }
    } finally {
      held.delete(name);
    }
  }

  async function hold<T>(name: string, work: () => Promise<T>): Promise<T> {
    for (;;) {
      const done = await tryHold(name, work);
      if (done) return done.value;
      await sleep(POLL_MS);
    }
  }

  return { hold, tryHold };
}

/** Waits for a named lock, and holds it until the transaction ends. */
export async function lockUntilCommit(tx: Db, name: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`);
}
