import type { DiffFile } from "./files.ts";

const BLOCK_ROWS = 12;

/** A line, or with the row -1 a file's heading. */
export interface Cursor {
  file: number;
  row: number;
}

/** What is put into the page at once: a file's heading, which starts at -1, or some of its rows. */
export interface Block {
  file: DiffFile;
  from: number;
  to: number;
}

export interface Layout {
  blocks: Block[];
  /** For each file, the indexes of its heading and of its last block. */
  spans: { first: number; last: number }[];
}

export function layoutOf(files: DiffFile[], folded: ReadonlySet<number>): Layout {
  const blocks: Block[] = [];
  const spans = files.map((file) => {
    const first = blocks.push({ file, from: -1, to: 0 }) - 1;
    // A file without rows gets a block that says so.
    const rows = folded.has(file.index) ? 0 : Math.max(1, file.rows.length);
    for (let from = 0; from < rows; from += BLOCK_ROWS)
      blocks.push({ file, from, to: Math.min(rows, from + BLOCK_ROWS) });
    return { first, last: blocks.length - 1 };
  });
  return { blocks, spans };
}

export function blockAt({ spans }: Layout, { file, row }: Cursor): number {
  const { first, last } = spans[file] ?? { first: 0, last: 0 };
  return Math.min(last, first + 1 + Math.floor(row / BLOCK_ROWS));
}

/** The next line or heading in a direction. At either end, the cursor stays. */
export function stepFrom(layout: Layout, cursor: Cursor, by: 1 | -1): Cursor {
  const rowsOf = (file: number): number => layout.blocks[layout.spans[file]?.last ?? -1]?.to ?? 0;
  let { file, row } = cursor;
  for (;;) {
    row += by;
    if (row >= rowsOf(file)) [file, row] = [file + 1, -1];
    else if (row < -1) [file, row] = [file - 1, rowsOf(file - 1) - 1];
    const heading = layout.blocks[layout.spans[file]?.first ?? -1];
    if (!heading) return cursor;
    if (row === -1 || (heading.file.rows[row]?.kind ?? "hunk") !== "hunk") return { file, row };
  }
}
