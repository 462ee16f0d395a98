import { leftOut, type Omission, shownPath, type WorkNotes } from "../../formats/work-notes.ts";
import { redact } from "../secrets/secrets.ts";

// This file updates, after each pass, a job's lists of what was left out of its change and what was added by force.

const MOST_NAMED = 10;
const MOST_UNITS = 300;
const BLOB_DIGITS = 7;

interface Lists {
  leftOut: string[];
  forced: string[];
  staged: string[];
}

/** A file that a pass changed. */
export interface FileOutcome {
  path: string;
  /** The id is all zeros if the file was deleted. */
  blob: string;
  added: boolean;
  modeChanged: boolean;
  /** Whether the number of its conflict markers changed. */
  resolved: boolean;
}

const MORE = /^and (\d+) more$/;

function shortened(lines: string[]): string[] {
  const named = [...new Set(lines.filter((line) => !MORE.test(line)))];
  const counted = lines.reduce((sum, line) => sum + Number(MORE.exec(line)?.[1] ?? 0), 0);
  const more = counted + Math.max(0, named.length - MOST_NAMED);
  return [...named.slice(0, MOST_NAMED), ...(more > 0 ? [`and ${more} more`] : [])];
}

/** Puts one omission of each reason first, so that a long list with one reason hides no other. */
function variedFirst(omissions: Omission[]): Omission[] {
  const reasons = new Set<string>();
  const first = omissions.filter(({ reason }) => !reasons.has(reason) && reasons.add(reason));
  return [...new Set([...first, ...omissions])];
}

/**
 * Updates the lists after a pass. An earlier entry is dropped once the change has what was missing: a file when it is
 * added, and an edit when the file is exactly as the agent had it.
 */
export function listsAfter(
  before: Partial<Lists>,
  notes: WorkNotes,
  outcomes: FileOutcome[],
  secrets: readonly string[],
): Lists {
  const shown = (text: string): string => shownPath(redact(text, secrets)).slice(0, MOST_UNITS);
  const lineOf = ({ path, reason, blob }: Omission): string =>
    `${shown(path)} (${shown(reason)}${blob ? `, as version ${blob.slice(0, BLOB_DIGITS)}` : ""})`;

  const settled = new Set(
    (before.leftOut?.length
      ? [
          ...notes.reignored.map((path) => ({ path, reason: leftOut.installed })),
          ...outcomes.filter((it) => it.modeChanged).map(({ path }) => ({ path, reason: leftOut.mode })),
          ...outcomes.filter((it) => it.resolved).map(({ path }) => ({ path, reason: leftOut.unmerged })),
        ]
      : []
    ).map(lineOf),
  );
  const isMended = (line: string): boolean => {
    const version = /, as version (\w+)\)$/.exec(line)?.[1];
    const supplies = ({ path, added, blob }: FileOutcome): boolean =>
      (version ? blob.startsWith(version) : added) && line.startsWith(`${shown(path)} (`);
    return settled.has(line) || outcomes.some(supplies);
  };
  const unforced = new Set(before.forced?.length ? notes.unignored.map(shown) : []);
  return {
    leftOut: shortened([
      ...(before.leftOut ?? []).filter((line) => !isMended(line)),
      ...variedFirst(notes.omissions).map(lineOf),
    ]),
    staged: shortened([
      ...(before.staged ?? []).filter(
        (line) => !MORE.test(line) && !outcomes.some(({ path }) => shown(path) === line),
      ),
      ...notes.staged.map(shown),
    ]),
    forced: shortened([
      ...(before.forced ?? []).filter((line) => !unforced.has(line)),
      ...notes.forced.map(shown),
    ]),
  };
}
