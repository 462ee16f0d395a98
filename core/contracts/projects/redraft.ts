import { z } from "zod";
import { estimatedField } from "../views.ts";
import { type Check, checkSchema } from "./check.ts";
import { type BoxSettings, offerSchema } from "./offer.ts";

/** What a run of `setup` and the gates was of, and how it went. */
export interface Proof {
  manifest: string;
  baseBranch: string;
  base: string;
  /** What was tried in place of the project's settings. */
  tried: Partial<BoxSettings>;
  /** The failures that another manifest might mend, with the end of their redacted output. */
  faults: { name: string; output: string }[];
}

/** An agent's try at a manifest that passes, after a red proof. */
export interface Redraft extends Omit<Proof, "tried"> {
  box: BoxSettings;
  maxCostUsd: number;
  answer?: {
    said: string;
    /** Null if the agent changed nothing. */
    manifest: string | null;
    /** The keys that it changed and may not. They are as they were. */
    ignored: string[];
    suggested: BoxSettings;
  };
  /** What the factory found when it proved the answer. */
  outcome?: { diff: string; checks: Check[]; weakenings: string[] };
}

export const redraftViewSchema = z.object({
  id: z.string(),
  state: z
    .enum(["working", "green", "weakened", "red", "unchanged", "failed"])
    .describe("Only green is a success. While it is working, ask project.redraft.result"),
  status: z.string().describe("The state in the factory's words"),
  maxCostUsd: z.number(),
  costUsd: z.number().nullable().describe("Null when unknown"),
  estimated: estimatedField,
  said: z.string().nullable().describe("The agent's own words, which prove nothing"),
  manifest: z.string().nullable().describe("The proposal, for project.propose"),
  diff: z.string().nullable().describe("From the manifest that was red to the proposal"),
  warnings: z.array(z.string()).describe("Where the proposal checks less, and what of it was ignored"),
  checks: z.array(checkSchema).describe("The factory's proof of the proposal"),
  offer: offerSchema.nullable(),
});
export type RedraftView = z.infer<typeof redraftViewSchema>;
