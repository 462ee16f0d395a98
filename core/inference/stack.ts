import type { DraftLine } from "../contracts/projects/onboarding.ts";

/** One folder of a repository. Paths are relative to it. */
export interface Folder {
  paths: string[];
  has(path: string): boolean;
  /** Returns "" for a missing file. */
  text(path: string): string;
}

/** Whose programs the commands may call: the default image's, or those on the team's own machines. */
export type Tools = "default image" | "own";

export interface Finding {
  name: string;
  lines: DraftLine[];
  /** If the lines have no `test` gate, this says why. */
  untested?: string;
  /** Why one of the lines may not work. */
  doubt?: string;
  /** Its `test` gate only lints or needs a browser, so it does not count beside a language with tests. */
  isTooling?: boolean;
}

export interface Stack {
  /** Matches the files whose text `infer` reads. */
  reads: RegExp;
  infer(folder: Folder, tools: Tools): Finding | null;
}

export const line = (key: string, command: string, reason: string): DraftLine => ({ key, command, reason });

/** Where a gate is told to write its report. Nothing under .git is ever committed, so no .gitignore has to change. */
export const REPORT = ".git/junit.xml";

/** A `test` gate whose runner writes JUnit XML. */
export const reporting = (command: string, reason: string, report = REPORT): DraftLine => ({
  ...line("test", command, `${reason} Its report names each test.`),
  report,
});
