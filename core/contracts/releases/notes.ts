import { z } from "zod";
import type { Release } from "../jobs/evidence.ts";
import { commitSchema, releaseSchema } from "./environments.ts";

/** What a release ships. The notes name no version, since the approver may type another. */
export const releaseNotesSchema = z.object({
  since: releaseSchema.nullable().describe("The release that they start from. Null for the first"),
  cards: z
    .array(
      z.object({
        card: z.int(),
        title: z.string(),
        remark: z
          .string()
          .nullable()
          .describe("What reverts it, what it reverts, or that not all of it is the agent's"),
        summary: z.string().nullable().describe("The agent's own words, which nothing has checked"),
      }),
    )
    .describe("In the order in which they were merged"),
  earlierCards: z.int().describe("How many more were left out for lack of room"),
  summariesLeftOut: z.boolean().describe("There was no room for the summaries"),
  commits: z.array(commitSchema).describe("Those that no card made, oldest first and without merges"),
  earlierCommits: z.int().describe("How many more were left out for lack of room"),
});
export type ReleaseNotes = z.infer<typeof releaseNotesSchema>;

/** A release that is to be published on the forge, once its tag is there. */
export interface Publication extends Release {
  project: string;
  /** The first line of the tag's message. It stands in where a tag has no notes, such as a rollback's. */
  subject: string;
  notes: ReleaseNotes | null;
  /** When the tag was about to be pushed, in epoch milliseconds. */
  at: number;
}
