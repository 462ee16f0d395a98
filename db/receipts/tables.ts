import { sql } from "drizzle-orm";
import { boolean, index, json, text, uniqueIndex } from "drizzle-orm/pg-core";
import type { Envelope } from "../../core/contracts/receipts.ts";
import { now, own, time } from "../columns.ts";
import { ofProject } from "../projects/tables.ts";

/** The latest issue of each receipt. */
export const receipts = own.table(
  "receipts",
  {
    /** From `keyOf`. */
    occasion: text().primaryKey(),
    project: ofProject(),
    envelope: json().$type<Envelope>().notNull(),
    final: boolean().notNull(),
  },
  (t) => [index().on(t.project)],
);

/** The key that signs receipts, and the public halves of those before it. */
export const receiptKeys = own.table(
  "receipt_keys",
  {
    /** The key's id, to which `encrypted` is bound as a credential is to its name. */
    name: text().primaryKey(),
    publicKey: text().notNull(),
    /** The private key. It is deleted when the key is replaced. */
    encrypted: text(),
    createdAt: now(),
    replacedAt: time(),
  },
  (t) => [uniqueIndex("one_signing_receipt_key").on(sql`(true)`).where(sql`${t.replacedAt} is null`)],
);
