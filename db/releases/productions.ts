import { and, desc, eq, sql } from "drizzle-orm";
import type { Production } from "../../core/contracts/releases/production.ts";
import type { Db } from "../connect.ts";
import { requestReceipt } from "../receipts/receipts.ts";
import { asStored } from "../storable.ts";
import { productions, rollbacks } from "./tables.ts";

export async function readProduction(db: Db, project: string): Promise<Production | null> {
  const [row] = await db.select().from(productions).where(eq(productions.project, project));
  return row?.state ?? null;
}

export async function saveProduction(db: Db, project: string, production: Production): Promise<void> {
  const state = asStored(production);
  await db.transaction(async (tx) => {
    await tx
      .insert(productions)
      .values({ project, state })
      .onConflictDoUpdate({ target: productions.project, set: { state } });
    // No job watches a project's rollback, so this is where its receipt learns what production runs.
    const isLatest = sql`${rollbacks.result} ->> 'tag' = ${production.latestRelease?.tag ?? ""}`;
    const [rollback] = await tx
      .select({ id: rollbacks.id })
      .from(rollbacks)
      .where(and(eq(rollbacks.project, project), isLatest))
      .orderBy(desc(rollbacks.id));
    if (rollback) await requestReceipt(tx, project, { rollback: rollback.id });
  });
}
