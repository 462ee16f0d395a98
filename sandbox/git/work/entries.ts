// This file parses git's listings. A file's name need not be UTF-8, so names and contents are held as latin1.

export interface Entry {
  mode: string;
  id: string;
}

export interface Change {
  path: string;
  from: Entry;
  to: Entry;
}

export const absent: Entry = { mode: "000000", id: "0".repeat(40) };
export const GITLINK = "160000";

export const isAbsent = ({ mode }: Entry): boolean => mode === absent.mode;
export const isFile = ({ mode }: Entry): boolean => mode.startsWith("100");
export const sameEntry = (one: Entry, other: Entry): boolean =>
  one.mode === other.mode && one.id === other.id;

export const namesIn = (listing: string): string[] => listing.split("\0").filter(Boolean);
export const linesIn = (listing: string): string[] => listing.split("\n").filter(Boolean);
export const asNames = (paths: string[]): string => paths.map((path) => `${path}\0`).join("");

/** The input of `git update-index -z --index-info`, which removes what is `absent`. */
export const asIndexInfo = (entries: Pick<Change, "path" | "to">[]): string =>
  asNames(entries.map(({ path, to }) => `${to.mode} ${to.id}\t${path}`));

export const diff = (from: string, to: string): string =>
  `git diff-tree -r -z --no-renames --ignore-submodules=none ${from} ${to}`;

/** Reads the output of `diff`, or of `git diff-files -z`. */
export function changesIn(listing: string): Change[] {
  return [...listing.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, fromMode = "", toMode = "", fromId = "", toId = "", path = ""]) => ({
      path,
      from: { mode: fromMode, id: fromId },
      to: { mode: toMode, id: toId },
    }),
  );
}

export const byPath = <T extends { path: string }>(items: T[]): Map<string, T> =>
  new Map(items.map((item) => [item.path, item]));

/** The folders that hold a path, outermost first: `a/` and `a/b/` for `a/b/c`. */
export function foldersOf(path: string): string[] {
  const folders: string[] = [];
  for (let end = path.indexOf("/"); end !== -1; end = path.indexOf("/", end + 1))
    folders.push(path.slice(0, end + 1));
  return folders;
}

/** Returns the entry of `places` that is the path or a folder above it. A folder's name ends in a slash. */
export const placeOf = (path: string, places: Set<string>): string | undefined =>
  places.size === 0 ? undefined : [...foldersOf(path), path, `${path}/`].find((place) => places.has(place));

/** Quotes any name as one word of a shell script. */
export const word = (name: string): string =>
  /^[\w ./:()@+-]*$/.test(name)
    ? `'${name}'`
    : `"$(printf '${name.replace(/\W/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`)}')"`;

export const readable = (name: string): string => Buffer.from(name, "latin1").toString();
