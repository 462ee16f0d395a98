import { z } from "zod";

const fileSchema = z.object({
  path: z.string().describe("From the repository's root"),
  size: z.int(),
  isPicture: z.boolean(),
  redacted: z.boolean().describe("Whether a secret was taken out of it"),
});

const leftOutSchema = z.object({
  why: z.string(),
  count: z.int(),
  paths: z.array(z.string()).describe("The first few"),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

const artifactRunSchema = z.object({
  key: z.int().describe("The step that ran the gate"),
  step: z.string().describe("That step's name"),
  gate: z.string(),
  commit: z.string(),
  passed: z.boolean(),
  files: z.array(fileSchema),
  leftOut: z.array(leftOutSchema),
  problem: z.string().nullable().describe("Why there may have been more files than it names"),
});
/** What became of the files that one run of a gate wrote. It outlasts the files. */
export type ArtifactRun = z.infer<typeof artifactRunSchema>;

export const artifactRunViewSchema = artifactRunSchema.extend({
  files: z.array(
    fileSchema.extend({
      url: z
        .string()
        .nullable()
        .describe("Its path on this server. Null if it is withheld or no longer kept"),
    }),
  ),
  withheld: z.boolean().describe("Whether its files take a higher role than the caller's"),
});
export type ArtifactRunView = z.infer<typeof artifactRunViewSchema>;
