import { sql } from "drizzle-orm";
import { boolean, index, json, text } from "drizzle-orm/pg-core";
import { now, own, serial } from "../columns.ts";
import { ofProject } from "../projects/tables.ts";

export const tasks = own.table(
  "tasks",
  {
    id: serial(),
    kind: text().notNull(),
    input: json().notNull(),
    result: json(),
    finished: boolean().notNull().default(false),
    createdAt: now(),
  },
  (t) => [index("tasks_open").on(t.id).where(sql`not ${t.finished}`)],
);

export const events = own.table(
  "events",
  {
    id: serial(),
    name: text().notNull(),
    project: ofProject(),
    person: text().notNull(),
    forwarded: boolean().notNull().default(false),
    at: now(),
  },
  (t) => [index("events_unsent").on(t.id).where(sql`not ${t.forwarded}`)],
);
