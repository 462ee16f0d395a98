import type { Checks } from "../contracts/evidence.ts";
import type { Deployment } from "./forge.ts";

/** One project's CI. A failed read throws, and never passes for an empty list. */
export interface Ci {
  /** The required checks on a commit, or all that report where none is required. No CI at all has passed. */
  checks(commit: string): Promise<Checks>;
  /** A workflow's recent runs, newest first. */
  runs(workflow: string): Promise<Deployment[]>;
}
