import { and, eq } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { addonValues } from "./tables.ts";

/** JSON values of one add-on. Every process sees them, and they outlast restarts. */
export interface AddonStore {
  /** Null if there is none. */
  get(key: string): Promise<unknown>;
  set(key: string, value: unknown): Promise<void>;
  delete(key: string): Promise<void>;
}

export function addonStore(db: Db, addon: string): AddonStore {
  const keyIs = (key: string) => and(eq(addonValues.addon, addon), eq(addonValues.key, key));
  return {
    async get(key) {
      const [row] = await db.select().from(addonValues).where(keyIs(key));
      return row ? JSON.parse(row.json) : null;
    },
    async set(key, value) {
      const json = JSON.stringify(value ?? null);
      await db
        .insert(addonValues)
        .values({ addon, key, json })
        .onConflictDoUpdate({ target: [addonValues.addon, addonValues.key], set: { json } });
    },
    async delete(key) {
      await db.delete(addonValues).where(keyIs(key));
    },
  };
}
