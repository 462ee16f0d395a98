import { createHash, randomBytes } from "node:crypto";
import { and, asc, desc, eq, isNull } from "drizzle-orm";
import { EXCHANGE_PREFIX, type Exchange } from "../../core/contracts/exchange.ts";
import { announce } from "../changes.ts";
import type { Db } from "../connect.ts";
import { diagnosisKey } from "../jobs/consequences.ts";
import { asStored } from "../storable.ts";
import { addWork } from "../work/queue.ts";
import { exchanges } from "./tables.ts";

type Asked = Pick<Exchange, "project" | "purpose"> &
  Partial<Pick<Exchange, "card" | "jobId" | "waitId" | "wish" | "person" | "said" | "redraft">>;

const ID_BYTES = 5;

/** With a key, the same `request` always has the same id, by which a retry finds the first try. */
export function exchangeId(key?: string, ...request: unknown[]): string {
  const bytes = key
    ? createHash("sha256")
        .update(JSON.stringify([key, request]))
        .digest()
    : randomBytes(ID_BYTES);
  return EXCHANGE_PREFIX + bytes.toString("hex", 0, ID_BYTES);
}

/** Gives its id. An id that exists adds nothing, and a wait that has a diagnosis gets no second one. */
export function addExchange(db: Db, asked: Asked, id = exchangeId()): Promise<string> {
  const { project, purpose, jobId, waitId } = asked;
  const key = jobId && waitId ? diagnosisKey(jobId, waitId) : id;
  return db.transaction(async (tx) => {
    const added = await tx
      .insert(exchanges)
      .values({ id, ...asStored(asked) })
      .onConflictDoNothing()
      .returning();
    if (added.length > 0)
      await addWork(tx, purpose === "defect" ? "wish" : purpose, { key, project, input: { exchange: id } });
    await announce(tx, { topic: "roles", project });
    return id;
  });
}

export async function updateExchange(
  db: Db,
  { id, project }: Exchange,
  changes: Partial<Omit<Exchange, "createdAt">>,
): Promise<void> {
  await db.update(exchanges).set(asStored(changes)).where(eq(exchanges.id, id));
  await announce(db, { topic: "roles", project });
}

export async function findExchange(db: Db, id: string): Promise<Exchange | null> {
  const [row] = await db.select().from(exchanges).where(eq(exchanges.id, id));
  return row ?? null;
}

export async function diagnosisOf(db: Db, jobId: string, waitId: number): Promise<Exchange | null> {
  const [row] = await db
    .select()
    .from(exchanges)
    .where(and(eq(exchanges.jobId, jobId), eq(exchanges.waitId, waitId)));
  return row ?? null;
}

const ofLead = (project: string, card: number | null) =>
  and(
    eq(exchanges.project, project),
    card === null ? isNull(exchanges.card) : eq(exchanges.card, card),
    isNull(exchanges.wish),
    isNull(exchanges.redraft),
  );

export const countLeadExchanges = async (db: Db, project: string, card: number | null): Promise<number> =>
  db.$count(exchanges, ofLead(project, card));

/** The tech-lead's latest on a card, or with null on the project as a whole. The oldest comes first. */
export async function leadExchanges(
  db: Db,
  project: string,
  card: number | null,
  limit: number,
): Promise<Exchange[]> {
  const rows = await db
    .select()
    .from(exchanges)
    .where(ofLead(project, card))
    .orderBy(desc(exchanges.createdAt))
    .limit(limit);
  return rows.reverse();
}

/** The latest comes first. */
export const redraftsOf = (db: Db, project: string): Promise<Exchange[]> =>
  db
    .select()
    .from(exchanges)
    .where(and(eq(exchanges.project, project), eq(exchanges.purpose, "redraft")))
    .orderBy(desc(exchanges.createdAt));

export const wishExchanges = (db: Db, wish: number): Promise<Exchange[]> =>
  db.select().from(exchanges).where(eq(exchanges.wish, wish)).orderBy(asc(exchanges.createdAt));
