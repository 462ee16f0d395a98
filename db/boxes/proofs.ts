import { and, eq } from "drizzle-orm";
import type { Db } from "../connect.ts";
import { proofs } from "./tables.ts";

export async function isProved(db: Db, project: string, key: string): Promise<boolean> {
  return (await db.$count(proofs, and(eq(proofs.project, project), eq(proofs.key, key)))) > 0;
}

export async function recordProof(db: Db, project: string, key: string): Promise<void> {
  await db.insert(proofs).values({ project, key }).onConflictDoNothing();
}
