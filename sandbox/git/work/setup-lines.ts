import { leftOut, type Omission } from "../../../core/formats/work-notes.ts";
import { absent, byPath, type Change, isAbsent, isFile, sameEntry } from "./entries.ts";
import type { View } from "./view.ts";

// If `setup` and a command both changed a file, this file separates their lines. Git's own merge cannot, since it
// treats changes to neighbouring lines as a conflict.

/** Lines `start` up to `end` of the prepared file, counted from 0, and what replaces them. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

function hunksIn(patch: string, result: string[]): Hunk[] {
  return [...patch.matchAll(/(?<=\n)@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].flatMap(
    ([, from, removed = "1", to, added = "1"]) => {
      // Where a side has no lines, git gives the number of the line before.
      const start = Number(from) - (removed === "0" ? 0 : 1);
      const lines = result.slice(Number(to) - 1, Number(to) - 1 + Number(added));
      return removed === added
        ? lines.map((line, at) => ({ start: start + at, end: start + at + 1, lines: [line] }))
        : [{ start, end: start + Number(removed), lines }];
    },
  );
}

const overlap = (one: Hunk, other: Hunk): boolean =>
  (one.start < other.end && other.start < one.end) || (one.start === other.start && one.end === other.end);

/** Applies the command's hunks to the prepared text, and the hunks that undo `setup` where the two do not overlap. */
function combine(prepared: string[], own: Hunk[], undoing: Hunk[]): { text: string; entangled: boolean } {
  const free = undoing.filter((hunk) => !own.some((other) => overlap(hunk, other)));
  const done = undoing.filter((hunk) => own.some((other) => JSON.stringify(other) === JSON.stringify(hunk)));
  const parts: string[][] = [];
  let at = 0;
  for (const { start, end, lines } of [...free, ...own].sort((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(prepared.slice(at, start), lines);
    at = end;
  }
  const lines = [...parts.flat(), ...prepared.slice(at)];
  const text = lines.map((line, n) => (line.endsWith("\n") || n === lines.length - 1 ? line : `${line}\n`));
  return { text: text.join(""), entangled: free.length + done.length < undoing.length };
}

async function ownContent(
  view: View,
  ids: [original: string, prepared: string, changed: string],
): Promise<{ id: string; entangled: boolean }> {
  const [original, prepared, changed] = ids;
  if (changed === prepared) return { id: original, entangled: false };
  if (original === prepared || original === changed) return { id: changed, entangled: false };
  const texts = await view.texts(ids);
  if (texts.size < ids.length) return { id: changed, entangled: true };
  // Git converts line endings by itself if the commit's differ from what `.gitattributes` asks for.
  const withoutCr = (id: string): string | undefined => texts.get(id)?.replaceAll("\r\n", "\n");
  if (withoutCr(original) === withoutCr(prepared)) return { id: changed, entangled: false };
  const lines = (id: string): string[] => linesOf(texts.get(id) ?? "");
  const patch = (id: string): string => `git diff -U0 --text --no-ext-diff --no-textconv ${prepared} ${id}`;
  const { own, undoing } = await view.ask({ own: patch(changed), undoing: patch(original) });
  const { text, entangled } = combine(
    lines(prepared),
    hunksIn(own, lines(changed)),
    hunksIn(undoing, lines(original)),
  );
  const { id } = await view.ask({ id: "git hash-object -w --no-filters --stdin" }, text);
  return { id: id.trim(), entangled };
}

function sharesALine(one: string | undefined, other: string | undefined): boolean {
  if (one === undefined || other === undefined) return true;
  const lines = new Set(other.split("\n"));
  return one.split("\n").some((line) => /\w/.test(line) && lines.has(line));
}

/** Returns the command's changes against the box's commit. `setup` is commit to prepared tree, and `own` the rest. */
export async function withoutSetup(
  view: View,
  own: Change[],
  setup: Change[],
): Promise<{ changes: Change[]; omissions: Omission[] }> {
  const bySetup = byPath(setup);
  const rewritten = own.filter(({ path, to }) => isFile(to) && isAbsent(bySetup.get(path)?.from ?? to));
  const texts = await view.texts(rewritten.flatMap(({ from, to }) => [from.id, to.id]));
  const changes: Change[] = [];
  const omissions: Omission[] = [];
  for (const { path, from: prepared, to: changed } of own) {
    const original = bySetup.get(path)?.from ?? prepared;
    let to = changed;
    if (bySetup.has(path) && isFile(prepared) && isFile(changed)) {
      if (isFile(original)) {
        const { id, entangled } = await ownContent(view, [original.id, prepared.id, changed.id]);
        to = { id, mode: changed.mode === prepared.mode ? original.mode : changed.mode };
        if (entangled) omissions.push({ path, reason: leftOut.entangled });
      } else if (isAbsent(original) && sharesALine(texts.get(prepared.id), texts.get(changed.id))) {
        to = absent;
        omissions.push({ path, reason: leftOut.installed });
      }
    }
    if (!sameEntry(original, to)) changes.push({ path, from: original, to });
  }
  return { changes, omissions };
}
