import type { DraftLine } from "../contracts/projects/onboarding.ts";

/** One folder of a repository. Paths are relative to it. */
export interface Folder {
  paths: string[];
  has(path: string): boolean;
  /** Empty for a file that is missing. */
  text(path: string): string;
}

/** Whose programs the commands may call: the default image's, or those that the project's people use. */
export type Tools = "default image" | "own";

export interface Finding {
  name: string;
  lines: DraftLine[];
  /** Why there is no `test` among the lines, where there is none. */
  untested?: string;
  /** Why one of its lines may not work. */
  doubt?: string;
  /** An image with git and this toolchain, where the default image lacks it. */
  image?: string;
}

export interface Stack {
  /** The files of a folder whose text `infer` asks for. */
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
