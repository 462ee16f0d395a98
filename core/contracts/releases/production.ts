import { z } from "zod";
import type { Release } from "../jobs/evidence.ts";
import type { Manifest } from "../projects/manifest.ts";
import type { EnvironmentState } from "./environments.ts";
import type { ReleaseNotes } from "./notes.ts";

export const deliveryStates = ["merged", "delivered", "rolled_back", "reverted"] as const;

/** Where a merged card's change is now. Wishes, Insights and issues all go by this. */
export const deliverySchema = z.object({
  state: z
    .enum(deliveryStates)
    .describe(
      "merged: production has yet to run it. rolled_back: production lacks it again, and the base branch has it",
    ),
  commit: z.string().describe("What it landed as"),
  branch: z
    .string()
    .optional()
    .describe("Where it landed, if not on the project's base branch. It is then delivered by its merge"),
  release: z
    .object({ tag: z.string(), commit: z.string() })
    .nullable()
    .describe("While it is delivered: the release that brought it"),
  revert: z
    .object({
      card: z.int().nullable().describe("Null for a revert that a person committed"),
      commit: z.string().nullable().describe("Null until that card is merged"),
    })
    .nullable(),
});
export type Delivery = z.infer<typeof deliverySchema>;

/** What the base branch says of releases. */
export interface ReleaseRules
  extends Pick<Manifest, "environments" | "promote" | "prod_tag_prefix" | "prod_approvers"> {
  baseBranch: string;
}

/** What the worker last saw of a project's environments. */
export interface Production {
  /** They outlast a broken manifest and a forge that is down, so that production stays watched. */
  rules: ReleaseRules;
  latestRelease: Release | null;
  environments: EnvironmentState[];
  /** Stands for all that the cards were last compared with. */
  compared: string;
}

/** What a release's approver is asked about, beside its commit. */
export interface ReleaseProposal {
  version: string;
  /** The earlier merged cards that the release would bring along, as lines for people. */
  carries?: string[];
  /** What it would ship although that was rolled back or reverted, and what else speaks against it. */
  warnings?: string[];
}

/** A proposal as a fact has it. The notes are large, so the job does not keep them. Older facts lack them. */
export interface NotedProposal extends ReleaseProposal {
  notes?: ReleaseNotes;
}

/** All that the seal of a project's rollback signs. */
export interface Rollback {
  project: string;
  /** The latest release, as the person saw it. */
  from: Release;
  to: Release;
  version: string;
  person: string;
  note?: string;
  expiresAt: number;
  nonce: string;
}

/** `at` is in epoch milliseconds. */
export type RollbackResult = { tag: string; at: number } | { problem: string };

/** The key of the report that stands while a project's production is red. */
export const RED_PRODUCTION = "production";
