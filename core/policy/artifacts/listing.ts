// Reads the list of files that a box has printed. The agent's code has run there, so nothing in it is taken on trust.

/** A file's status. The times are in a form that sorts as text. */
export interface Listed {
  path: string;
  kind: "file" | "link" | "other";
  names: number;
  size: number;
  modified: string;
  changed: string;
  /** Null where the system does not tell. */
  born: string | null;
  /** It differs if the path has come to lead to another file, or the file has been written to. */
  identity: string;
}

/** Mode in hex, number of names, the times of modification and birth, then inode, size, time of change, and path. */
const STATUS =
  /^([\da-f])[\da-f]{3}\|(\d{1,9})\|([^|]{1,40})\|([^|]{0,40})\|(\d{1,20}\|(\d{1,20})\|([^|]{1,40}))\|\.\/(.+)$/is;

const kinds: Record<string, Listed["kind"]> = { "8": "file", a: "link" };

/** One line of `stat`, or null if it is none. */
export function readStatus(line: string): Listed | null {
  const [, type, names, modified = "", born = "", identity = "", size, changed = "", path = ""] =
    STATUS.exec(line) ?? [];
  if (!type) return null;
  return {
    path,
    kind: kinds[type.toLowerCase()] ?? "other",
    names: Number(names),
    size: Number(size),
    modified,
    changed,
    // An unknown time is a dash, a question mark or the start of 1970.
    born: /^(?!1970)[1-9]/.test(born) ? born : null,
    identity,
  };
}
