import { StringDecoder } from "node:string_decoder";
import { createParser } from "eventsource-parser";
import { type Json, objectOf, parseObject } from "../../core/formats/json.ts";
import type { Counts, Dialect } from "./protocols.ts";

/** The longest reply or event that is parsed. The usage of a longer one is estimated. */
const LONGEST_PARSED = 16 * 1024 * 1024;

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
  /** The size of what the model has written, without a stream's framing. */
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
    // The first character says whether it is a stream, since servers often get the content type wrong.
    if (this.streamed === undefined && text.trim()) this.streamed = !text.trimStart().startsWith("{");
    if (!this.streamed) {
      this.writtenBytes += chunk.length;
      if (this.whole.length < LONGEST_PARSED) this.whole += text;
      return;
    }
    this.unitsSinceEvent += text.length;
    if (this.unitsSinceEvent > LONGEST_PARSED) {
      this.events.reset();
      this.unitsSinceEvent = 0;
    }
    this.events.feed(text);
  }

  /** Returns the reported usage, and whether it is final. `refused` means that the model did no work before an error. */
  finish(): { told: Counts | null; complete: boolean; error: Json | null; refused: boolean } {
    if (this.streamed) this.events.feed("\n\n");
    else this.take(parseObject(this.whole));
    const told = this.usage && this.dialect.counts(this.usage);
    // Every request has input, so zeros mean that the server does not count.
    const counted = told !== null && told.input + told.cacheRead + told.cacheWrite > 0;
    const wrote = Boolean(told?.output) || (this.streamed === true && this.writtenBytes > 0);
    const { error } = this;
    return { told, complete: this.last && counted, error, refused: error !== null && !counted && !wrote };
  }

  private take(value: Json): void {
    this.error ??= errorIn(value);
    const { usage, last } = this.dialect.usageIn(value);
    if (!usage) return;
    // A later event from Anthropic may omit or zero a count that the first event gave.
    const given = Object.entries(objectOf(usage)).filter(([, value]) => value);
    this.usage = { ...this.usage, ...Object.fromEntries(given) };
    this.last = last;
  }
}
