import { StringDecoder } from "node:string_decoder";
import { createParser } from "eventsource-parser";
import { type Counts, type Dialect, type Json, objectOf, parseObject } from "./protocols.ts";

/** Of a whole reply, or of one event. The usage of a longer one is estimated. */
const MOST_UNITS = 16 * 1024 * 1024;

/** Finds the usage in a reply as it goes by, in bounded memory. */
export class ReplyUsage {
  bytes = 0;
  private usage: Json | null = null;
  private last = false;
  private streamed: boolean | undefined;
  private whole = "";
  private unitsSinceEvent = 0;
  private readonly decoder = new StringDecoder();
  private readonly events = createParser({
    onEvent: ({ data }) => {
      this.unitsSinceEvent = 0;
      if (data.includes('"usage"')) this.take(data);
    },
  });

  constructor(private readonly dialect: Dialect) {}

  push(chunk: Buffer): void {
    this.bytes += chunk.length;
    const text = this.decoder.write(chunk);
    // Servers get the content type wrong more often than the first character.
    if (this.streamed === undefined && text.trim()) this.streamed = !text.trimStart().startsWith("{");
    if (!this.streamed) {
      if (this.whole.length < MOST_UNITS) this.whole += text;
      return;
    }
    this.unitsSinceEvent += text.length;
    if (this.unitsSinceEvent > MOST_UNITS) {
      this.events.reset();
      this.unitsSinceEvent = 0;
    }
    this.events.feed(text);
  }

  /** What the reply has told, and whether that is all. */
  finish(): { told: Counts | null; complete: boolean } {
    if (this.streamed) this.events.feed("\n\n");
    else this.take(this.whole);
    const told = this.usage && this.dialect.counts(this.usage);
    // A server that does not count sends zeros, and no request has no input.
    return {
      told,
      complete: this.last && told !== null && told.input + told.cacheRead + told.cacheWrite > 0,
    };
  }

  private take(json: string): void {
    const { usage, last } = this.dialect.usageIn(parseObject(json));
    if (!usage) return;
    // Anthropic's later event may leave out, or zero, what the first one told.
    const given = Object.entries(objectOf(usage)).filter(([, value]) => value);
    this.usage = { ...this.usage, ...Object.fromEntries(given) };
    this.last = last;
  }
}
