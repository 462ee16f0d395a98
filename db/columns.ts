import { sql } from "drizzle-orm";
import { bigserial, boolean, customType, pgSchema, timestamp } from "drizzle-orm/pg-core";

// Documents are json, not jsonb: jsonb reorders keys, and gates run in the manifest's order.

/** A schema of our own, so that a database can be shared with another program. */
export const own = pgSchema("beeverforge");

export const bytes = customType<{ data: Uint8Array }>({
  dataType: () => "bytea",
  // The driver would copy the bytes, and then spell them in hexadecimal, which takes several times the memory.
  toDriver: ({ buffer, byteOffset, length }) =>
    sql`decode(${Buffer.from(buffer, byteOffset, length).toString("base64")}, 'base64')`,
});
export const time = () => timestamp({ withTimezone: true, precision: 3 });
export const now = () => time().notNull().defaultNow();
export const serial = () => bigserial({ mode: "number" }).primaryKey();
/** Some of the row's cost is for a model without a price. */
export const estimated = () => boolean().notNull().default(false);
