import { z } from "zod";
import { personRoles } from "../core/contracts/people.ts";
import { recentAudit } from "../db/audit.ts";
import { action, nothing } from "./action.ts";

export const installationActions = {
  status: action({
    summary: "Who you are, and why no job can run, if none can",
    role: "viewer",
    input: nothing,
    output: z.object({ login: z.string(), role: z.enum(personRoles), problem: z.string().nullable() }),
    run: async ({ person, workerProblem }) => ({ ...person, problem: await workerProblem() }),
  }),

  adapters: action({
    summary: "Every port and its registered kinds",
    role: "viewer",
    input: nothing,
    output: z.record(z.string(), z.array(z.string())),
    run: async ({ registry }) => registry.kinds(),
  }),

  "audit.list": action({
    summary: "Who changed what, newest first",
    role: "admin",
    input: z.strictObject({ limit: z.int().min(1).max(1000).default(100) }),
    output: z.array(
      z.object({
        at: z.iso.datetime(),
        person: z.string(),
        action: z.string(),
        input: z.unknown(),
        refusal: z.string().nullable(),
      }),
    ),
    run: async ({ db }, { limit }) =>
      (await recentAudit(db, limit)).map((entry) => ({ ...entry, at: entry.at.toISOString() })),
  }),
};
