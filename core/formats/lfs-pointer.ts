/** What git stores in place of a file in Git LFS. `oid` is the SHA-256 of the file's content. */
export interface LfsPointer {
  oid: string;
  size: number;
}

export const POINTER_HEAD = "version https://git-lfs.github.com/spec/v1";
/** Git LFS takes no file of this size or more for a pointer. */
export const POINTER_BYTES = 1024;

export const pointerText = ({ oid, size }: LfsPointer): string =>
  `${POINTER_HEAD}\noid sha256:${oid}\nsize ${size}\n`;

export function pointerIn(text: string): LfsPointer | null {
  if (text.length >= POINTER_BYTES || !text.startsWith(POINTER_HEAD) || /^<{7} /m.test(text)) return null;
  const [, oid, size] = /^oid sha256:([0-9a-f]{64})\r?\nsize (\d+)\r?$/m.exec(text) ?? [];
  return oid ? { oid, size: Number(size) } : null;
}

const CONFLICT = /^<{7} .*\n([\s\S]*?)^={7}\n([\s\S]*?)^>{7} .*\n/gm;

/** The two pointers in a file that git could not merge. Empty for any other file. */
export const conflictingPointers = (text: string): LfsPointer[] =>
  text.includes("<<<<<<< ")
    ? ["$1", "$2"].flatMap((side) => pointerIn(text.replace(CONFLICT, side)) ?? [])
    : [];

/** Where Git LFS keeps an object, under `lfs/objects` in a git directory. */
export const objectPath = (oid: string): string => `${oid.slice(0, 2)}/${oid.slice(2, 4)}/${oid}`;
