import type { LeftOut } from "../../contracts/artifacts.ts";
import { limits } from "../../contracts/limits.ts";
import { sizeInWords } from "../../formats/attachments.ts";
import { clipped, spelledOut, storable } from "../../formats/text.ts";
import { globOf, matchesPath } from "../paths.ts";
import { redact } from "../secrets/secrets.ts";
import type { Listed } from "./listing.ts";

const NAMED_PATHS = 5;
const PATH_UNITS = 500;

/** Each is the heading of a list of paths. */
const reasons = {
  unmatched: "No file matches",
  stale: "Not written by this run of the gate",
  link: "Links are not followed",
  hardLink: "A hard link to a file that the gate did not write",
  special: "Not a regular file",
  outside: "Outside the workspace",
  git: "Git's own folder is not read",
  name: "The name is too long, is not UTF-8, or has a control character",
  large: `Over ${sizeInWords(limits.artifactBytes).replace(".0", "")}`,
  many: `Past the limit of ${limits.runArtifacts} files for one run`,
  full: "Past the limit on the size of one run's files",
  unread: "Could not be read, or changed after the gate had ended",
  secret: "Holds a secret",
  unsearchable: "Packed so that it cannot be searched for secrets",
};
export type Reason = keyof typeof reasons;

/** The folder, or the file, that a pattern names before its first wildcard. Empty for the root. */
export const fixedPart = (pattern: string): string => globOf(pattern).replace(/\/?[^/]*[*?[{].*/s, "");

function faultOf(path: string): Reason | null {
  const parts = path.split("/");
  if (parts.some((part) => /^\.{0,2}$/.test(part))) return "outside";
  if (parts.some((part) => part.toLowerCase() === ".git")) return "git";
  // Bytes that are not UTF-8 have become U+FFFD.
  return path.length > PATH_UNITS || /[\p{Cc}\p{Bidi_Control}\u2028\u2029\ufffd]/u.test(path) ? "name" : null;
}

/** Pictures get the room first, and then small files. */
const rank = ({ path }: Listed): number => (/\.(?:png|jpe?g|gif|webp|avif)$/i.test(path) ? 0 : 1);
const byWorth = (a: Listed, b: Listed): number =>
  rank(a) - rank(b) || a.size - b.size || (a.path < b.path ? -1 : 1);

/** Decides which of a gate's files are kept, and notes why the others are not. It holds little, however many it sees. */
export class Choice {
  readonly #leftOut = new Map<Reason, LeftOut>();
  readonly #unmatched: Set<string>;
  #best = new Map<string, Listed>();

  constructor(
    private readonly patterns: string[],
    private readonly secrets: string[],
  ) {
    this.#unmatched = new Set(patterns);
  }

  get leftOut(): LeftOut[] {
    return [...this.#leftOut.values()];
  }

  leaveOut(path: string, reason: Reason): void {
    const group = this.#leftOut.get(reason) ?? { why: reasons[reason], count: 0, paths: [] };
    this.#leftOut.set(reason, group);
    if (++group.count > NAMED_PATHS) return;
    const shown = spelledOut(redact(path, this.secrets))
      .replaceAll("\n", "‹U+000A›")
      .replaceAll("\t", "‹U+0009›");
    group.paths.push(storable(clipped(shown, 200)));
  }

  /** Notes a path whose status cannot be told. */
  refuse(path: string, reason: Reason): void {
    if (this.#matches(path)) this.leaveOut(path, reason);
  }

  /** `start` is the time on the box's disk just before the gate began. */
  consider(file: Listed, start: string): void {
    const { path, kind, changed } = file;
    const isOnTheWay = kind === "link" && this.#meets((it) => `${fixedPart(it)}/`.startsWith(`${path}/`));
    // A new link to a folder may stand where the files were expected.
    if (!this.#matches(path) && !isOnTheWay && !(kind === "link" && changed > start)) return;
    const reason = faultOf(path) ?? whyNot(file, start);
    if (reason) this.leaveOut(path, reason);
    else this.#best.set(path, file);
    if (this.#best.size >= 2 * limits.runArtifacts) this.#trim();
  }

  /** The files to read, which have at most `bytes` together. `isWhole`: every file has been considered. */
  chosen(bytes: number, isWhole: boolean): Listed[] {
    for (const pattern of isWhole ? this.#unmatched : []) {
      const fault = faultOf(fixedPart(pattern) || "any");
      this.leaveOut(pattern, fault ?? "unmatched");
    }
    this.#trim();
    let room = bytes;
    return [...this.#best.values()].filter(({ path, size }) => {
      const fits = size <= room;
      if (fits) room -= size;
      else this.leaveOut(path, "full");
      return fits;
    });
  }

  #meets(test: (pattern: string) => boolean): boolean {
    const met = this.patterns.filter(test);
    for (const pattern of met) this.#unmatched.delete(pattern);
    return met.length > 0;
  }

  #matches(path: string): boolean {
    return this.#meets((pattern) => matchesPath(pattern, path));
  }

  #trim(): void {
    const files = [...this.#best.values()].sort(byWorth);
    for (const { path } of files.splice(limits.runArtifacts)) this.leaveOut(path, "many");
    this.#best = new Map(files.map((file) => [file.path, file]));
  }
}

/** A copy may carry an old time of modification, and `chmod` gives an old file a new time of change. */
function whyNot({ kind, names, size, modified, changed, born }: Listed, start: string): Reason | null {
  if (kind !== "file") return kind === "link" ? "link" : "special";
  if (changed <= start) return "stale";
  if (modified <= start && names > 1) return "hardLink";
  if (modified <= start && born !== null && born <= start) return "stale";
  return size > limits.artifactBytes ? "large" : null;
}
