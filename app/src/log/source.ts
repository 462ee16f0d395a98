import type { LogPart } from "../../../core/contracts/jobs/log.ts";
import { call } from "../api/call.ts";
import type { JobRef } from "../card/job-ref.ts";
import { type Slice, slicesOf } from "./slices.ts";

/** This many parts hold about a megabyte of text. */
const KEPT_PARTS = 16;
const MOST_AT_ONCE = 2;

/** A job's log, or with a key one step's. */
export interface LogRef extends JobRef {
  key?: number;
}

interface Part extends LogPart {
  start: number;
  end: number;
  keyBefore?: number;
}

function holding<T extends { end: number }>(sorted: T[], offset: number): T | undefined {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle]?.end ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return sorted[low];
}

/** Loads a log of any length in parts, and keeps only the parts that were last asked for. */
export class LogSource {
  #parts: Part[] = [];
  /** The parts are in the order of their last use. */
  readonly #loaded = new Map<Part, Slice[]>();
  readonly #loading = new Set<Part>();
  #failing = false;

  constructor(
    private readonly log: LogRef,
    private readonly arrived: () => void,
    private readonly failed: (error: unknown) => void,
  ) {}

  get length(): number {
    return this.#parts.at(-1)?.end ?? 0;
  }

  /** Reads what was written since. The length grows only once the end is loaded, so the page keeps up with a flood. */
  async update(): Promise<void> {
    const grown = this.#parts.at(-1);
    const { parts } = await call("card.log-parts", { ...this.log, from: grown?.from });
    this.#failing = false;
    if (parts.length === 0 || parts.at(-1)?.to === grown?.to) return;
    let [end, keyBefore] = [grown?.start ?? 0, grown?.keyBefore];
    const added = parts.map((part): Part => {
      const placed = { ...part, start: end, end: end + part.units, keyBefore };
      [end, keyBefore] = [placed.end, part.lastKey];
      return placed;
    });
    const needed = added.filter((_, index) => (grown && index === 0) || index === added.length - 1);
    const read = await Promise.all(needed.map(async (part) => [part, await this.#read(part)] as const));
    this.#parts = [...this.#parts.slice(0, -1), ...added];
    if (grown) this.#loaded.delete(grown);
    for (const [part, slices] of read) this.#keep(part, slices);
  }

  /** Returns the slice at this offset. If that is not loaded, it starts loading, and calls `arrived` when done. */
  at(offset: number): Slice | undefined {
    const part = offset >= 0 ? holding(this.#parts, offset) : undefined;
    if (!part) return undefined;
    const slices = this.#loaded.get(part);
    if (slices) this.#keep(part, slices);
    else this.#load(part);
    return slices && holding(slices, offset);
  }

  async #read({ from, to, start, end, keyBefore }: Part): Promise<Slice[]> {
    const { entries } = await call("card.log-part", { ...this.log, from, to });
    return slicesOf(entries, start, end, keyBefore);
  }

  /** Loads are not queued, since a dragged scrollbar passes hundreds of parts that nobody will look at. */
  async #load(part: Part): Promise<void> {
    if (this.#failing || this.#loading.has(part) || this.#loading.size >= MOST_AT_ONCE) return;
    this.#loading.add(part);
    try {
      this.#keep(part, await this.#read(part));
    } catch (error) {
      this.#failing = true;
      this.failed(error);
    }
    this.#loading.delete(part);
    this.arrived();
  }

  #keep(part: Part, slices: Slice[]): void {
    this.#loaded.delete(part);
    this.#loaded.set(part, slices);
    for (const oldest of this.#loaded.keys()) {
      if (this.#loaded.size <= KEPT_PARTS) break;
      if (oldest !== this.#parts.at(-1)) this.#loaded.delete(oldest);
    }
  }
}
