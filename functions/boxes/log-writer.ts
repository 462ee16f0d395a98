import type { OutputStream } from "../../core/contracts/boxes/box.ts";
import type { LogTag } from "../../core/contracts/jobs/log.ts";
import { limits } from "../../core/contracts/limits.ts";
import { tagged, untagged } from "../../core/formats/log-tags.ts";
import { LOG_ROW_UNITS } from "../../db/jobs/logs.ts";

const FLUSH_MS = 150;

/** Each stream's share of the limit. Fixed shares make what is stored independent of how they interleave. */
const shares: Record<OutputStream, number> = { stdout: 0.88, stderr: 0.05, setup: 0.05 };
const TAIL_SHARE = 0.2;

export interface Piece {
  stream: OutputStream;
  text: string;
}

interface Tally {
  headBytes: number;
  /** What an earlier worker has stored already, not counting tags. */
  skipUnits: number;
  /** The lines from `tailStart` on are the newest that fit. */
  tail: string[];
  tailStart: number;
  tailBytes: number;
  cutBytes: number;
}

/** Stores one command's log: its head as it is written, and past the limit only its tail, at the end. */
export class LogWriter {
  readonly #tallies = new Map<OutputStream, Tally>();
  #pending: Piece[] = [];
  #writing: Promise<void> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: (pieces: Piece[]) => Promise<void>,
    private readonly stored: ReadonlyMap<string, number>,
  ) {}

  /** Takes a line that is already redacted and inert. */
  add(stream: OutputStream, line: string, tag: LogTag = { kind: "output" }): void {
    const tally = this.#tallyOf(stream);
    const text = tagged(tag, `${line}\n`);
    const bytes = Buffer.byteLength(text);
    const room = limits.logBytes * shares[stream];
    tally.headBytes += bytes;
    if (tally.headBytes <= room * (1 - TAIL_SHARE)) {
      this.#queue(stream, tally, text);
      return;
    }
    tally.tail.push(text);
    tally.tailBytes += bytes;
    while (tally.tailBytes > room * TAIL_SHARE) {
      const dropped = Buffer.byteLength(tally.tail[tally.tailStart] ?? "");
      tally.tail[tally.tailStart++] = "";
      tally.tailBytes -= dropped;
      tally.cutBytes += dropped;
    }
    if (tally.tailStart > tally.tail.length / 2) {
      tally.tail = tally.tail.slice(tally.tailStart);
      tally.tailStart = 0;
    }
  }

  /** Call it between chunks. It holds the reader back while the database is behind. */
  async keepUp(): Promise<void> {
    if (this.#pending.length > 8) return this.flush();
    if (this.#pending.length === 0) return;
    // A failure stays in the chain, and surfaces at the next flush that is awaited.
    this.#timer ??= setTimeout(() => this.flush().catch(() => {}), FLUSH_MS);
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const pieces = this.#pending;
    this.#pending = [];
    this.#writing = this.#writing.then(() => this.store(pieces));
    return this.#writing;
  }

  /** The command has ended, so the tails are final. */
  finish(): Promise<void> {
    for (const [stream, tally] of this.#tallies) {
      const cut = tagged({ kind: "cut" }, `[… ${tally.cutBytes} bytes of output were cut here]\n`);
      if (tally.cutBytes > 0) this.#queue(stream, tally, cut);
      for (const line of tally.tail) this.#queue(stream, tally, line);
    }
    return this.flush();
  }

  #tallyOf(stream: OutputStream): Tally {
    const skipUnits = this.stored.get(stream) ?? 0;
    const tally = this.#tallies.get(stream) ?? {
      headBytes: 0,
      skipUnits,
      tail: [],
      tailStart: 0,
      tailBytes: 0,
      cutBytes: 0,
    };
    this.#tallies.set(stream, tally);
    return tally;
  }

  /** Only a line that is longer than a row is split, so a tag is never parted from its line's start. */
  #queue(stream: OutputStream, tally: Tally, line: string): void {
    let text = line;
    if (tally.skipUnits > 0) {
      const whole = untagged(line);
      text = whole.slice(tally.skipUnits);
      tally.skipUnits -= whole.length - text.length;
    }
    const last = this.#pending.at(-1);
    if (last?.stream === stream && last.text.length + text.length <= LOG_ROW_UNITS) {
      last.text += text;
      return;
    }
    while (text !== "") {
      const splitsPair = (text.codePointAt(LOG_ROW_UNITS - 1) ?? 0) > 0xffff;
      const end = splitsPair ? LOG_ROW_UNITS - 1 : LOG_ROW_UNITS;
      this.#pending.push({ stream, text: text.slice(0, end) });
      text = text.slice(end);
    }
  }
}
