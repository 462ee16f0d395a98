import type { Check } from "./projects/check.ts";
import type { ManifestState, Proposal } from "./projects/onboarding.ts";
import type { Project } from "./projects/project.ts";
import type { RefusalCode } from "./refusal.ts";
import type { Survey } from "./releases/environments.ts";
import type { RollbackResult } from "./releases/production.ts";

/** Work that an action leaves to the worker, since it needs a repository or a box. It takes no slot. */
export interface TaskInputs {
  /** Reads the repository of a project that is about to be saved. */
  check_project: { project: Project };
  /** With `manifest`, that draft's `setup` and gates are tried in a box. With `prove`, the committed ones are. */
  doctor: { project: string | null; manifest: string | null; prove?: boolean };
  /** Reads a project's manifest and infers one. A `proposal` is carried out first. */
  manifest: { project: string; proposal: Proposal | null };
  /** Asks a project's environments what they run. */
  survey: { project: string };
  /** Carries out a stored rollback. */
  rollback: { project: string; id: number };
  /** Removes now what is kept for repositories that no project has. */
  reap: Record<string, never>;
}
export type TaskKind = keyof TaskInputs;

export interface TaskResults {
  check_project: { checks: Check[] };
  doctor: { checks: Check[] };
  manifest: { manifest: ManifestState };
  survey: { survey: Survey };
  rollback: { rollback: RollbackResult };
  reap: { reaped: true };
}

export type TaskOutcome =
  TaskResults[TaskKind] | { refusal: { code: RefusalCode; message: string; remedy: string } };

/** How far a running task has come. */
export interface TaskProgress {
  /** Grows with each report. */
  version: number;
  doing: string;
  /** The last lines that the running command printed. */
  output: string;
  checks: Check[];
}
