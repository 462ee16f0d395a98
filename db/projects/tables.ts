import { integer, json, text, timestamp } from "drizzle-orm/pg-core";
import type { ProjectSettings } from "../../core/contracts/projects/project.ts";
import { now, own, serial, time } from "../columns.ts";

export const projects = own.table("projects", {
  name: text().primaryKey(),
  settings: json().$type<ProjectSettings>().notNull(),
  lastCard: integer().notNull().default(0),
  lastServedAt: time(),
  createdAt: now(),
});

export const ofProject = () =>
  text()
    .notNull()
    .references(() => projects.name, { onDelete: "cascade" });

export const credentials = own.table("credentials", {
  name: text().primaryKey(),
  encrypted: text().notNull(),
  pausedUntil: time(),
  /** When a pass last took it. */
  takenAt: timestamp({ withTimezone: true }),
  updatedAt: now(),
});

/** Values that boxes may have been given and that `credentials` does not hold, encrypted as those are. */
export const keptSecrets = own.table("kept_secrets", {
  id: serial(),
  name: text().notNull(),
  encrypted: text().notNull(),
  /** Work that began later has never had it. */
  usedUntil: time().notNull(),
});
