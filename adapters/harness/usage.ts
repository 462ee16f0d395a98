import type { Tokens, Usage } from "../../core/ports/harness.ts";
import type { AgentEvent } from "./events.ts";

const unknown: Usage = { costUsd: null, tokens: null };

const combine = (a: Tokens, b: Tokens, each: (a: number, b: number) => number): Tokens => ({
  input: each(a.input, b.input),
  cacheRead: each(a.cacheRead, b.cacheRead),
  cacheWrite: each(a.cacheWrite, b.cacheWrite),
  output: each(a.output, b.output),
});

/** A total that is below the earlier one has restarted from zero. */
const since = (total: number, earlier: number): number => (total < earlier ? total : total - earlier);

/** Adds up what one pass has used. */
export class UsageTally {
  used = unknown;
  /** The CLI's latest totals for the whole session. */
  counted: Usage;
  private unpriced = false;

  constructor(private readonly earlier: Usage = unknown) {
    this.counted = earlier;
  }

  add({ of, ...given }: Extract<AgentEvent, { type: "usage" }>): void {
    let { costUsd, tokens } = given;
    if (of === "request") {
      // One request without a price leaves the sum unknown.
      this.unpriced ||= costUsd == null;
      costUsd = this.unpriced ? null : (costUsd ?? 0) + (this.used.costUsd ?? 0);
      if (tokens && this.used.tokens) tokens = combine(tokens, this.used.tokens, (a, b) => a + b);
    } else if (of === "session") {
      this.counted = { costUsd: costUsd ?? this.counted.costUsd, tokens: tokens ?? this.counted.tokens };
      costUsd &&= since(costUsd, this.earlier.costUsd ?? 0);
      if (tokens && this.earlier.tokens) tokens = combine(tokens, this.earlier.tokens, since);
    }
    this.used = {
      costUsd: costUsd === undefined ? this.used.costUsd : costUsd,
      tokens: tokens ?? this.used.tokens,
    };
  }
}
