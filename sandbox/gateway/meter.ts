import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { appendFileSync } from "node:fs";
import { z } from "zod";
import { explain } from "../../core/contracts/refusal.ts";
import { assumedPrice } from "../../core/contracts/spending/defaults.ts";
import {
  type Grant,
  knownCost,
  type Reading,
  readingSchema,
  type Trouble,
} from "../../core/contracts/spending/gateway.ts";
import { parseObject } from "../../core/formats/json.ts";
import { readText } from "../files.ts";
import { atMost, estimate, type Outline } from "./model-request.ts";
import { costAt, costOf } from "./prices.ts";
import type { Counts } from "./protocols.ts";

const PRICE_LATER_MS = 20;

const openSchema = z.object({
  outline: z.object({ model: z.string(), input: z.number(), maxOutput: z.number() }),
  startedAt: z.number(),
  /** `least` is the cost of the input alone, and `most` the highest possible cost. Null if the model has no price. */
  usd: z.object({ least: z.number(), most: z.number() }).nullable(),
});
type Open = z.infer<typeof openSchema>;

const mostAssumed = (outline: Outline): number => costAt(assumedPrice, atMost(outline));

/** A ledger from an earlier version may have usage without a cost, or a kind of trouble that no longer exists. */
const ledgerSchema = z.object({
  usage: readingSchema.shape.usage.overwrite((usage) =>
    usage.map((it) =>
      it.costUsd === null ? { ...it, costUsd: costAt(assumedPrice, it.tokens), estimated: true } : it,
    ),
  ),
  trouble: readingSchema.shape.trouble.catch(null),
  open: z.array(openSchema),
});

type Ledger = z.infer<typeof ledgerSchema>;

/** Each state is appended as a line, since replacing a file can take milliseconds and a request waits for this. */
const appendLedger = (file: string, ledger: Ledger): void =>
  appendFileSync(file, `\n${JSON.stringify(ledger)}`);

/** A crash may have cut the last line short. */
function lastLedger(file: string): Ledger | undefined {
  for (const line of (readText(file) ?? "").split("\n").reverse()) {
    const { data } = ledgerSchema.safeParse(parseObject(line));
    if (data) return data;
  }
}

/** Ends a request. `counts` is null for one that cost nothing. */
type Settle = (counts: Counts | null, trouble?: Trouble | null) => void;

/**
 * Counts one pass's cost. A request is written to disk before it is sent, so a sandbox that dies loses no spend. The
 * grant is never written, since it holds the key.
 */
export class Meter {
  private grant: Grant | null = null;
  private version = randomUUID();
  private readonly ledger: Ledger;
  /** Requests wait in order of arrival, so that small ones cannot starve a large one. */
  private readonly waiting: { wantedUsd: number | null }[] = [];
  private readonly changes = new EventEmitter().setMaxListeners(0);

  constructor(private readonly file: string) {
    this.ledger = lastLedger(file) ?? { usage: [], trouble: null, open: [] };
    const orphans = this.ledger.open.splice(0);
    for (const { outline, startedAt, usd } of orphans) {
      const counts = estimate(outline, Date.now() - startedAt);
      const share = counts.output / outline.maxOutput;
      this.add(outline.model, counts, usd && usd.least + (usd.most - usd.least) * share);
    }
    if (orphans.length > 0) this.save();
  }

  give(grant: Grant): void {
    this.grant = grant;
    this.changed();
  }

  reading(): Reading {
    const { version, grant, ledger, waiting } = this;
    return {
      version,
      usage: ledger.usage,
      heldUsd: this.heldUsd(),
      wantedUsd: waiting[0]?.wantedUsd ?? null,
      granted: grant && { allowanceUsd: grant.allowanceUsd },
      trouble: ledger.trouble,
    };
  }

  /** Waits until `holds` is true of the reading. Throws if the signal is aborted. */
  async until(holds: (reading: Reading) => boolean, signal: AbortSignal): Promise<void> {
    while (!holds(this.reading())) await once(this.changes, "change", { signal });
  }

  async granted(signal: AbortSignal): Promise<Grant> {
    while (!this.grant) await once(this.changes, "change", { signal });
    return this.grant;
  }

  /** Waits until the caps allow the request, and then reserves the most that it could cost. */
  async admit(outline: Outline, signal: AbortSignal): Promise<{ grant: Grant; settle: Settle }> {
    const place = { wantedUsd: null as number | null };
    this.waiting.push(place);
    try {
      for (;;) {
        const grant = await this.granted(signal);
        signal.throwIfAborted();
        const priced = costOf(outline.model, atMost(outline), grant);
        const most = priced ?? mostAssumed(outline);
        if (this.waiting[0] === place && this.fits(most, grant))
          return { grant, settle: this.open(outline, priced, grant) };
        if (place.wantedUsd === most) await once(this.changes, "change", { signal });
        else {
          place.wantedUsd = most;
          this.changed();
        }
      }
    } finally {
      this.waiting.splice(this.waiting.indexOf(place), 1);
      this.changed();
    }
  }

  /** Records trouble that did not come in a reply, such as a request that was never answered. */
  note(trouble: Trouble): void {
    if (!this.ledger.trouble?.final) this.ledger.trouble = trouble;
    this.save();
  }

  private heldUsd(): number {
    return this.ledger.open.reduce((sum, { usd, outline }) => sum + (usd?.most ?? mostAssumed(outline)), 0);
  }

  private fits(most: number, { limitUsd, allowanceUsd }: Grant): boolean {
    const committed = knownCost(this.ledger.usage) + this.heldUsd();
    return (
      (limitUsd === null || committed < limitUsd) &&
      (allowanceUsd === null || committed + most <= allowanceUsd)
    );
  }

  private open(outline: Outline, most: number | null, grant: Grant): Settle {
    const { ledger } = this;

    const open: Open = { outline, startedAt: Date.now(), usd: most === null ? null : { least: most, most } };
    // If this fails, the request is not sent.
    appendLedger(this.file, { ...ledger, open: [...ledger.open, open] });
    ledger.open.push(open);
    // Only crash recovery needs `least`, and pricing takes time, so it is put off until the request has been sent.
    const pricing = setTimeout(() => {
      if (open.usd) open.usd.least = costOf(outline.model, { ...atMost(outline), output: 0 }, grant) ?? 0;
      this.save();
    }, PRICE_LATER_MS);
    return (counts, trouble) => {
      clearTimeout(pricing);
      ledger.open.splice(ledger.open.indexOf(open), 1);
      if (counts) this.add(outline.model, counts, costOf(outline.model, counts, grant));
      if (trouble !== undefined && !ledger.trouble?.final) ledger.trouble = trouble;
      this.save();
    };
  }

  /** `pricedUsd` is null for a model without a price. */
  private add(model: string, counts: Counts, pricedUsd: number | null): void {
    const { usage } = this.ledger;
    const estimated = pricedUsd === null;
    // A model that got its price in mid-pass has two entries.
    let entry = usage.find((it) => it.model === model && Boolean(it.estimated) === estimated);
    if (!entry) {
      entry = {
        model,
        requests: 0,
        tokens: { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 },
        costUsd: 0,
        ...(estimated && { estimated }),
      };
      usage.push(entry);
    }
    entry.requests++;
    for (const kind of ["input", "cacheRead", "cacheWrite", "output"] as const)
      entry.tokens[kind] += counts[kind];
    entry.costUsd = (entry.costUsd ?? 0) + (pricedUsd ?? costAt(assumedPrice, counts));
  }

  private save(): void {
    try {
      appendLedger(this.file, this.ledger);
    } catch (error) {
      // The worker still reads the ledger from memory, and the next request is refused if the disk stays full.
      if ((error as NodeJS.ErrnoException).code !== "ENOENT")
        console.error(`${this.file}: ${explain(error)}`);
    }
    this.changed();
  }

  private changed(): void {
    this.version = randomUUID();
    this.changes.emit("change");
  }
}
