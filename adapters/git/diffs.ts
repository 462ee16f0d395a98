import type { ChangedFile } from "../../core/policy/merging/change.ts";
import { eachLine } from "../lines.ts";
import type { Mirror } from "./mirror.ts";
import { git, gitStream } from "./run.ts";

/** A rename is listed as a deletion and an addition. */
export async function changedFiles({ dir }: Mirror, base: string, head: string): Promise<ChangedFile[]> {
  const listing = await git(dir, ["diff-tree", "-r", "-z", "--no-renames", "--raw", "--numstat", base, head]);
  const fields = listing.split("\0").filter(Boolean);
  // Git prints two raw fields for each file (modes and status, then path), and after those one field of counts each.
  const count = fields.length / 3;
  return Array.from({ length: count }, (_, index) => {
    const [added, removed] = (fields[count * 2 + index] ?? "").split("\t");
    return {
      path: fields[index * 2 + 1] ?? "",
      deleted: fields[index * 2]?.endsWith("D") ?? false,
      binary: added === "-",
      lines: (Number(added) || 0) + (Number(removed) || 0),
    };
  });
}

/** Streams the diff that people read, line by line. */
export function eachPatchLine(
  { dir }: Mirror,
  base: string,
  head: string,
  visit: (line: string) => void,
): Promise<void> {
  return eachLine(gitStream(dir, ["diff-tree", "-r", "-p", "-M", base, head]), visit);
}

interface ChangedLine {
  path: string;
  /** The id of the file's new content. */
  blob: string;
  added: boolean;
  text: string;
}

/**
 * Streams each added or removed line, also of files that git treats as binary. `net` compares the two ends, and
 * `history` goes through every commit between them.
 */
export function eachChangedLine(
  { dir }: Mirror,
  range: { base: string; head: string; of: "net" | "history" },
  visit: (line: ChangedLine) => void,
): Promise<void> {
  // Custom markers keep a changed line that reads "+++ b/x" from being mistaken for a header.
  const format = [
    "-p",
    "-M",
    "--text",
    "-U0",
    "--full-index",
    "--output-indicator-new=>",
    "--output-indicator-old=<",
  ];
  const args =
    range.of === "net"
      ? ["diff-tree", "-r", ...format, range.base, range.head]
      : ["log", "--format=", ...format, `${range.base}..${range.head}`];
  let path = "";
  let blob = "";
  return eachLine(gitStream(dir, args), (line) => {
    if (line.startsWith("+++ ")) path = line.replace(/^\+\+\+ "?(b\/)?|"?\t?$/g, "");
    else if (line.startsWith("index ")) blob = /\.\.(\w+)/.exec(line)?.[1] ?? "";
    else if (line[0] === ">" || line[0] === "<")
      visit({ path, blob, added: line[0] === ">", text: line.slice(1) });
  });
}

/** Lists every path that a commit between the two has added, even if a later one removed it. */
export async function pathsEverAdded({ dir }: Mirror, base: string, head: string): Promise<string[]> {
  const args = [
    "log",
    "--format=",
    "-z",
    "-c",
    "--name-only",
    "--no-renames",
    "--diff-filter=A",
    `${base}..${head}`,
  ];
  return (await git(dir, args)).split("\0").filter(Boolean);
}

/** The files that have conflict markers at `head` which they do not have at `base`. */
export async function pathsWithMarkers(mirror: Mirror, base: string, head: string): Promise<Set<string>> {
  const paths = new Set<string>();
  await eachChangedLine(mirror, { base, head, of: "net" }, ({ path, added, text }) => {
    if (added && /^(<{7}|>{7}) /.test(text)) paths.add(path);
  });
  return paths;
}
