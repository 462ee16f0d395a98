import type { Check } from "./check.ts";
import type { Project } from "./project.ts";
import type { RefusalCode } from "./refusal.ts";

/** Work that an action leaves to the worker, since it needs a repository or a box. It takes no slot. */
export interface TaskInputs {
  /** Reads the repository of a project that is about to be saved. */
  check_project: { project: Project };
  /** With `manifest`, that draft's `setup` and gates are tried in a box. */
  doctor: { project: string | null; manifest: string | null };
}
export type TaskKind = keyof TaskInputs;

export type TaskOutcome =
  { checks: Check[] } | { refusal: { code: RefusalCode; message: string; remedy: string } };
