import { z } from "zod";
import { recentAudit } from "../db/audit.ts";
import { action } from "./action.ts";

export const auditActions = {
  "audit.list": action({
    summary: "Who changed what, newest first",
    role: "admin",
    input: z.strictObject({
      limit: z.int().min(1).max(1000).default(100),
      before: z.int().positive().optional().describe("The id of an entry, for those that are older"),
      search: z
        .string()
        .max(200)
        .default("")
        .describe("Words of the person, the action, its input or its refusal"),
    }),
    output: z.array(
      z.object({
        id: z.int(),
        at: z.iso.datetime(),
        person: z.string(),
        action: z.string(),
        input: z.unknown(),
        refusal: z.string().nullable(),
      }),
    ),
    run: async ({ db }, query) =>
      (await recentAudit(db, query)).map((entry) => ({ ...entry, at: entry.at.toISOString() })),
  }),
};
