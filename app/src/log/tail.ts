import type { LogChunk } from "../../../core/contracts/views.ts";

const MAX_UNITS = 200_000;
const MAX_CHUNKS = 2000;

export interface Tail {
  chunks: LogChunk[];
  /** Whether older chunks were dropped. */
  cut: boolean;
}

/** Adds chunks and drops the oldest, so that the page holds about as much of 50 MB as of 200 KB. */
export function extend(tail: Tail, added: LogChunk[]): Tail {
  const all = [...tail.chunks, ...added];
  let units = 0;
  const lastDropped = all.findLastIndex(({ text }, index) => {
    units += text.length;
    return units > MAX_UNITS || all.length - index > MAX_CHUNKS;
  });
  return { chunks: all.slice(lastDropped + 1), cut: tail.cut || lastDropped >= 0 };
}
