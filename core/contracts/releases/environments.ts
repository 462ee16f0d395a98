import { z } from "zod";

export const commitSchema = z.object({ commit: z.string(), subject: z.string() });
export type Commit = z.infer<typeof commitSchema>;

const environmentSchema = z.object({
  name: z.string(),
  production: z.boolean(),
  url: z.string().nullable(),
  running: commitSchema
    .extend({
      tag: z.string().nullable().describe("Its newest release tag"),
      behind: z.int().describe("The commits of the base branch that it lacks, merges not counted"),
    })
    .nullable(),
  unknown: z.string().nullable().describe("Why it cannot be told what runs there"),
  healthy: z.boolean().nullable().describe("Null without a health_url"),
  trouble: z.string().nullable().describe("What its health_url did"),
});
export type EnvironmentState = z.infer<typeof environmentSchema>;

const shipmentSchema = z.object({
  card: z.int(),
  commit: z.string(),
  commits: z.array(commitSchema).describe("The newest of those that the latest release lacks"),
  total: z.int(),
});
export type Shipment = z.infer<typeof shipmentSchema>;

export const releaseSchema = z.object({ tag: z.string(), commit: z.string() });

const rollbackOfferSchema = z.object({
  version: z.string().describe("What the new tag gets, unless the rollback names another"),
  tagPrefix: z.string(),
  approvers: z.array(z.string()).describe("The only logins that may roll back, if the manifest names any"),
  targets: z
    .array(
      releaseSchema.extend({
        failed: z.boolean().describe("Production failed on it, or it was rolled back"),
        removes: z.array(z.string()).describe("The first of the cards that would leave production"),
        restores: z.array(z.string()).describe("The first of the reverted cards that would be back in it"),
        commits: z.int().describe("How many commits would leave it"),
        running: z.boolean().describe("Production runs this commit now, and not the latest release"),
      }),
    )
    .describe(
      "The earlier releases. The first is the default: the newest that has not failed, if there is one",
    ),
});
export type RollbackOffer = z.infer<typeof rollbackOfferSchema>;

/** What a project's environments said of themselves at one moment. */
export const surveySchema = z.object({
  at: z.iso.datetime(),
  baseBranch: z.string(),
  latestRelease: releaseSchema.nullable(),
  rollback: rollbackOfferSchema.nullable().describe("Null if there is no earlier release to go back to"),
  environments: z.array(environmentSchema),
  shipments: z.array(shipmentSchema).describe("One for each card that awaits the approval of its release"),
});
export type Survey = z.infer<typeof surveySchema>;
