import { bigint, date, doublePrecision, index, integer, json, primaryKey, text } from "drizzle-orm/pg-core";
import type { Halt, PassPlan } from "../../core/contracts/jobs/pass.ts";
import type { ModelUsage, Price } from "../../core/contracts/spending/gateway.ts";
import type { SavedSession } from "../../core/ports/session-store.ts";
import { bytes, estimated, own, time } from "../columns.ts";
import { ofJob } from "../jobs/tables.ts";
import { ofProject } from "../projects/tables.ts";

export const passes = own.table(
  "passes",
  {
    /** A job or an exchange. */
    owner: text().notNull(),
    key: integer().notNull(),
    project: ofProject(),
    plan: json().$type<PassPlan>().notNull(),
    usage: json().$type<ModelUsage[]>().notNull(),
    /** What it may yet spend without asking. */
    reservedUsd: doublePrecision().notNull().default(0),
    halt: json().$type<Halt>(),
    /** When its account was closed. */
    endedAt: time(),
  },
  (t) => [primaryKey({ columns: [t.owner, t.key] }), index().on(t.endedAt)],
);

/** By UTC day. It belongs to no project, so removing one gives nothing back. */
export const dailySpend = own.table("daily_spend", {
  day: date().primaryKey(),
  usd: doublePrecision().notNull(),
  estimated: estimated(),
});

export const settings = own.table("settings", {
  name: text().$type<"dailyCapUsd">().primaryKey(),
  value: json().$type<number>(),
});

export const prices = own.table("prices", {
  model: text().primaryKey(),
  price: json().$type<Price>().notNull(),
});

export const agentSessions = own.table("agent_sessions", {
  jobId: ofJob().primaryKey(),
  about: json().$type<Omit<SavedSession, "files">>().notNull(),
  files: bytes().notNull(),
});

/** A row for each model of a pass. They outlast their project. */
export const passMetrics = own.table(
  "pass_metrics",
  {
    jobId: text().notNull(),
    key: integer().notNull(),
    part: integer().notNull(),
    day: date().notNull(),
    project: text().notNull(),
    card: integer().notNull(),
    role: text().notNull(),
    harness: text().notNull(),
    model: text(),
    input: bigint({ mode: "number" }),
    cacheRead: bigint({ mode: "number" }),
    cacheWrite: bigint({ mode: "number" }),
    output: bigint({ mode: "number" }),
    costUsd: doublePrecision(),
    estimated: estimated(),
    seconds: doublePrecision().notNull(),
  },
  (t) => [primaryKey({ columns: [t.jobId, t.key, t.part] }), index().on(t.day)],
);
