import { StringDecoder } from "node:string_decoder";
import { createParser } from "eventsource-parser";
import { type Counts, type Dialect, type Json, objectOf, parseObject } from "./protocols.ts";

/** Of a whole reply, or of one event. The usage of a longer one is estimated. */
const MOST_UNITS = 16 * 1024 * 1024;

const textBytes = (value: unknown): number =>
  typeof value === "string"
    ? Buffer.byteLength(value)
    : Object.values(objectOf(value)).reduce((sum: number, part) => sum + textBytes(part), 0);

/** Each protocol has its own place for an error that comes after the status 200. */
function errorIn(value: Json): Json | null {
  const places = [value, value.response, objectOf(value.choices)[0]].map((part) => objectOf(part).error);
  const nested = places.find((error) => Object.keys(objectOf(error)).length > 0);
  if (nested) return objectOf(nested);
  return value.type === "error" ? value : null;
}

/** Finds the usage, and any error, in a reply as it goes by, in bounded memory. */
export class ReplyUsage {
  /** Of what the model has written, without a stream's framing. */
  writtenBytes = 0;
  private error: Json | null = null;
  private usage: Json | null = null;
  private last = false;
  private streamed: boolean | undefined;
  private whole = "";
  private unitsSinceEvent = 0;
  private readonly decoder = new StringDecoder();
  private readonly events = createParser({
    onEvent: ({ data }) => {
      this.unitsSinceEvent = 0;
      const event = parseObject(data);
      const delta = event.delta ?? objectOf(objectOf(event.choices)[0]).delta;
      this.writtenBytes += textBytes(delta) - textBytes(objectOf(delta).role);
      this.take(event);
    },
  });

  constructor(private readonly dialect: Dialect) {}

  push(chunk: Buffer): void {
    const text = this.decoder.write(chunk);
    // Servers get the content type wrong more often than the first character.
    if (this.streamed === undefined && text.trim()) this.streamed = !text.trimStart().startsWith("{");
    if (!this.streamed) {
      this.writtenBytes += chunk.length;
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

  /** What the reply has told, and whether that is all. It is `refused` if it failed before the model did anything. */
  finish(): { told: Counts | null; complete: boolean; error: Json | null; refused: boolean } {
    if (this.streamed) this.events.feed("\n\n");
    else this.take(parseObject(this.whole));
    const told = this.usage && this.dialect.counts(this.usage);
    // A server that does not count sends zeros, and no request has no input.
    const counted = told !== null && told.input + told.cacheRead + told.cacheWrite > 0;
    const wrote = Boolean(told?.output) || (this.streamed === true && this.writtenBytes > 0);
    const { error } = this;
    return { told, complete: this.last && counted, error, refused: error !== null && !counted && !wrote };
  }

  private take(value: Json): void {
    this.error ??= errorIn(value);
    const { usage, last } = this.dialect.usageIn(value);
    if (!usage) return;
    // Anthropic's later event may leave out, or zero, what the first one told.
    const given = Object.entries(objectOf(usage)).filter(([, value]) => value);
    this.usage = { ...this.usage, ...Object.fromEntries(given) };
    this.last = last;
  }
}
