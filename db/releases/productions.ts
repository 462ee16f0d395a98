import { eq } from "drizzle-orm";
import type { Production } from "../../core/contracts/releases/production.ts";
import type { Db } from "../connect.ts";
import { asStored } from "../storable.ts";
import { productions } from "./tables.ts";

export async function readProduction(db: Db, project: string): Promise<Production | null> {
  const [row] = await db.select().from(productions).where(eq(productions.project, project));
  return row?.state ?? null;
}

export async function saveProduction(db: Db, project: string, production: Production): Promise<void> {
  const state = asStored(production);
  await db
    .insert(productions)
    .values({ project, state })
    .onConflictDoUpdate({ target: productions.project, set: { state } });
}
