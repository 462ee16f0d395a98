import type { LogEntry, LogKind } from "../../../core/contracts/jobs/log.ts";

const LINE_PX = 20;
/** Messages are cut less often, because Markdown renders wrongly if it starts in the middle. */
const most = { message: { lines: 200, units: 12_000 }, other: { lines: 25, units: 3000 } };

/** The unit in which a log is rendered. `start` and `end` count characters from the log's start. */
export interface Slice {
  start: number;
  end: number;
  kind: LogKind;
  text: string;
  /** The name of the step that begins here. */
  heading?: string;
  /** The result, if this slice is a tool call. */
  result?: Pick<LogEntry, "kind" | "text">;
  /** An estimate of the height, which is known only once the slice is rendered. */
  px: number;
}

/** Cuts at line ends, and inside a line only if that alone is too long. More text never moves an earlier cut. */
function* piecesOf({ kind, text }: LogEntry): Generator<{ text: string; px: number }> {
  const limit = kind === "message" ? most.message : most.other;
  for (let start = 0; start < text.length; ) {
    const room = text.slice(start, start + limit.units);
    let [length, lines] = [0, 0];
    for (let at = room.indexOf("\n"); at >= 0 && lines < limit.lines; at = room.indexOf("\n", length)) {
      length = at + 1;
      lines++;
    }
    if (lines === 0) length = room.isWellFormed() ? room.length : Math.max(1, room.length - 1);
    yield { text: room.slice(0, length), px: Math.max(lines, Math.ceil(length / 120)) * LINE_PX };
    start += length;
  }
}

/** Cuts one part of a log into slices that cover `start` to `end` with no gap. `key` is the step before it. */
export function slicesOf(entries: LogEntry[], start: number, end: number, key?: number): Slice[] {
  const slices: Slice[] = [];
  const calls = new Map<string | undefined, Slice>();
  let [at, step] = [start, key];
  for (const entry of entries) {
    const { kind, text } = entry;
    let heading = entry.key === step ? undefined : entry.name;
    if (heading) calls.clear();
    step = entry.key;
    const last = slices.at(-1);
    const call = kind === "result" || kind === "failure" ? calls.get(entry.call) : undefined;
    // Without an id, only a result that comes straight after a call is known to be that call's.
    if (last && call && !call.result && (entry.call || call === last)) {
      call.result = { kind, text };
      at += text.length;
      last.end = at;
      continue;
    }
    for (const piece of piecesOf(entry)) {
      const slice = { ...piece, start: at, end: at + piece.text.length, kind, heading };
      slices.push(slice);
      if (kind === "call") calls.set(entry.call, slice);
      [at, heading] = [slice.end, undefined];
    }
  }
  // Rows are deleted when a command turns out not to have started, so a part can be shorter than was listed.
  if (at < end) slices.push({ start: at, end, kind: "output", text: "", px: LINE_PX });
  return slices;
}
