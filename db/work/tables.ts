import { sql } from "drizzle-orm";
import { bigserial, index, integer, json, text, uniqueIndex } from "drizzle-orm/pg-core";
import type { WorkKind } from "../../core/contracts/work.ts";
import { now, own, serial, time } from "../columns.ts";

export const work = own.table(
  "work",
  {
    id: serial(),
    kind: text().$type<WorkKind>().notNull(),
    key: text().notNull(),
    /** No foreign key, since a project is checked before it is saved. */
    project: text(),
    input: json(),
    dueAt: time().defaultNow(),
    tries: integer().notNull().default(0),
    version: bigserial({ mode: "number" }),
    result: json(),
    problem: text(),
    createdAt: now(),
  },
  (t) => [uniqueIndex().on(t.kind, t.key), index("work_due").on(t.dueAt).where(sql`${t.dueAt} is not null`)],
);
