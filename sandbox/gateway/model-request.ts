import { Refusal } from "../../core/contracts/refusal.ts";
import type { Grant } from "../../core/contracts/spending/gateway.ts";
import { objectOf, parseObject } from "../../core/formats/json.ts";
import { type Counts, count } from "./protocols.ts";
import { confine } from "./vendor-tools.ts";

/** English and code take about four bytes a token, so this errs on the high side. */
const BYTES_A_TOKEN = 3;
/** Vendors price an image by its pixels, after they have scaled it down. This is more than a large one takes. */
const TOKENS_AN_IMAGE = 12_000;
/** This many output tokens are assumed for a request that sets no limit. */
const LONGEST_OUTPUT = 128_000;
/** This is faster than large models write. It estimates reasoning tokens, which a stream does not show. */
const TOKENS_A_SECOND = 200;

/** What is known of a request's size before its reply. */
export interface Outline {
  model: string;
  input: number;
  maxOutput: number;
}

/** The data of the image parts in these messages. The same bytes anywhere else, as in a tool's input, cost as text. */
function imagesIn(parts: unknown, depth = 0): string[] {
  // A message has parts, and one of those may be a tool's result, which has parts again.
  if (!Array.isArray(parts) || depth > 2) return [];
  return parts.flatMap((part) => {
    const { type, source, image_url: url, content, output } = objectOf(part);
    const isImage = type === "image" || type === "image_url" || type === "input_image";
    if (!isImage) return imagesIn(content ?? output, depth + 1);
    const data = objectOf(source).data ?? objectOf(url).url ?? url;
    return typeof data === "string" ? data : "";
  });
}

/** Parses a request and returns the body to send, which asks a Chat Completions stream to include its usage. */
export function readRequest(
  { api, network = "open" }: Grant,
  body: Buffer,
): { outline: Outline; body: Buffer } {
  const request = parseObject(body.toString());
  const { model, stream, stream_options, background } = request;
  if (typeof model !== "string" || !/^[\x20-\x7e]{1,200}$/.test(model))
    throw new Refusal("invalid", "The request names no model.", "Send uncompressed JSON that has `model`.");
  if (background)
    throw new Refusal("invalid", "A background request cannot be metered.", "Leave out `background`.");
  const most = Math.max(
    ...["max_tokens", "max_output_tokens", "max_completion_tokens"].map((name) => count(request[name])),
  );
  const images = imagesIn(request.messages ?? request.input);
  const textBytes = body.length - images.reduce((sum, { length }) => sum + length, 0);
  const outline = {
    model,
    input: Math.ceil(textBytes / BYTES_A_TOKEN) + images.length * TOKENS_AN_IMAGE,
    maxOutput: Math.min(most || LONGEST_OUTPUT, 1e7) * Math.min(Math.max(1, count(request.n)), 128),
  };
  const options = objectOf(stream_options);
  const lacksUsage = api.protocol === "chat" && stream && options.include_usage !== true;
  if (!lacksUsage && network === "open") return { outline, body };
  if (lacksUsage) request.stream_options = { ...options, include_usage: true };
  if (network !== "open") confine(request);
  return { outline, body: Buffer.from(JSON.stringify(request)) };
}

/** The most expensive case: all input is written to the cache, and the answer is as long as it may be. */
export const atMost = ({ input, maxOutput }: Outline): Counts => ({
  input: 0,
  cacheRead: 0,
  cacheWrite: input,
  output: maxOutput,
});

/** Estimates high for a request whose final usage never came. `told` is the usage that its reply had reported. */
export function estimate(outline: Outline, ms: number, told: Counts | null = null, writtenBytes = 0): Counts {
  const written = Math.max(writtenBytes / BYTES_A_TOKEN, (ms / 1000) * TOKENS_A_SECOND);
  const output = Math.max(told?.output ?? 0, Math.min(outline.maxOutput, Math.ceil(written)));
  const knowsInput = told !== null && told.input + told.cacheRead + told.cacheWrite > 0;
  return { ...(knowsInput ? told : atMost(outline)), output };
}
