import { sql } from "drizzle-orm";

/**
 * A condition that always holds, and lets its statement commit without waiting for the disk. Only a crash of Postgres
 * itself can then lose the change. Never use it in a transaction, since it would apply to all of that.
 */
export const unsynced = sql`set_config('synchronous_commit', 'off', true) = 'off'`;
