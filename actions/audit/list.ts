import { z } from "zod";
import { recentAudit } from "../../db/people/audit.ts";
import { action } from "../action.ts";
import { detailsOf, titles } from "./wording.ts";

export const auditActions = {
  "audit.list": action({
    summary: "Who changed what, and with which token, newest first",
    role: "admin",
    input: z.strictObject({
      limit: z.int().min(1).max(1000).default(100),
      before: z.int().positive().optional().describe("The id of an entry, for those that are older"),
      search: z
        .string()
        .max(200)
        .default("")
        .describe("Words of the person, the token, the action, what it names or its refusal"),
    }),
    output: z.array(
      z.object({
        id: z.int(),
        at: z.iso.datetime(),
        person: z.string(),
        token: z
          .object({ id: z.string(), name: z.string().nullable() })
          .nullable()
          .describe("The API token that acted or was refused"),
        channel: z.string().nullable().describe("The chat that it came from"),
        action: z.string(),
        title: z.string().describe("The action, in words"),
        input: z.unknown(),
        details: z
          .array(z.object({ label: z.string(), value: z.string() }))
          .describe("The input for people, with things under the names that they had then"),
        refusal: z.string().nullable(),
      }),
    ),
    async run({ db, actions }, query) {
      const summaries = [...actions].map(([name, { summary }]) => [name, summary.replace(/[.:] .*/, "")]);
      const titled: Record<string, string> = { ...Object.fromEntries(summaries), ...titles };
      return (await recentAudit(db, query, titled)).map((entry) => ({
        ...entry,
        at: entry.at.toISOString(),
        title: titled[entry.action] ?? entry.action,
        details: detailsOf(entry.input, entry.names),
      }));
    },
  }),
};
