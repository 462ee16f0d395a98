import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import type { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import type { Grant, Trouble } from "../../core/contracts/spending/gateway.ts";
import { type Hidden, hiddenBy } from "./grant-secrets.ts";
import { masked, ReplyMask } from "./masking.ts";
import type { Meter } from "./meter.ts";
import { estimate, readRequest } from "./model-request.ts";
import { dialects } from "./protocols.ts";
import { decodedBody } from "./reply-body.ts";
import { ReplyUsage } from "./reply-usage.ts";
import { statusOf, troubleIn } from "./troubles.ts";
import type { Upstreams } from "./upstream.ts";

const LONGEST_ERROR_BYTES = 64 * 1024;

/** The headers in which the CLIs say who they are and which features they want. No others are forwarded. */
const requestHeaders =
  /^(accept|user-agent|originator|http-referer|openai-beta|x-app|x-title|(session|thread)[-_]id|(anthropic|x-(stainless|claude|codex|openai|msh|session))-.+)$/;
const replyHeaders =
  /^(content-type|cache-control|retry-after(-ms)?|(x-)?request-id|x-should-retry|openai-model|(anthropic-ratelimit|x-(ratelimit|codex|reasoning))-.+)$/;

export const only = (names: RegExp, headers: IncomingHttpHeaders): OutgoingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => names.test(name)));

/** One request of a box whose token has been checked. */
export interface Exchange {
  request: IncomingMessage;
  body: Buffer;
  response: ServerResponse;
  /** Aborted when the box hangs up or its pass ends. */
  signal: AbortSignal;
}

/** The key goes in the header that held the pass's token, since subscriptions and API keys use different headers. */
function headersFor(
  { headers }: IncomingMessage,
  { key, headers: own }: Grant,
  body: Buffer,
): OutgoingHttpHeaders {
  return {
    ...only(requestHeaders, headers),
    ...(headers["x-api-key"] ? { "x-api-key": key } : { authorization: `Bearer ${key}` }),
    ...own,
    "content-type": "application/json",
    "content-length": body.length,
    "accept-encoding": "identity",
  };
}

const maskedText = (text: string, hidden: Hidden): string =>
  masked(Buffer.from(text).toString("latin1"), hidden).toString();

export function headersForBox(
  names: RegExp,
  headers: IncomingHttpHeaders,
  hidden: Hidden,
): OutgoingHttpHeaders {
  const safe = (text: unknown): string => masked(String(text), hidden).toString("latin1");
  const passed = Object.entries(only(names, headers));
  return Object.fromEntries(passed.map(([name, value]) => [safe(name), safe(value)]));
}

async function errorText(body: Readable, hidden: Hidden): Promise<string> {
  let text = "";
  for await (const chunk of body.setEncoding("utf8")) {
    text += chunk;
    // It reads more than it keeps, so that a secret that spans the cut is still masked.
    if (text.length > 2 * LONGEST_ERROR_BYTES) break;
  }
  return maskedText(text, hidden).slice(0, LONGEST_ERROR_BYTES);
}

/** Sends a request on with the real key, streams the reply back without it, and puts its cost on the meter. */
export async function forward(exchange: Exchange, meter: Meter, upstreams: Upstreams): Promise<void> {
  const { request, response, signal } = exchange;
  const first = await meter.granted(signal);
  const { protocol } = first.api;
  const { routes } = dialects[protocol];
  const [path, query = ""] = String(request.url).split("?");
  const route = Object.keys(routes).find((known) => path === `/v1${known}`);
  if (!route || request.method !== "POST") {
    const remedy = `This pass may POST to ${Object.keys(routes)
      .map((known) => `/v1${known}`)
      .join(" and ")}.`;
    throw new Refusal("not_found", `The gateway does not pass on ${request.method} ${path}.`, remedy);
  }
  const { outline, body } = readRequest(first, exchange.body);
  const { grant, settle } =
    routes[route] === "metered" ? await meter.admit(outline, signal) : { grant: first, settle: () => {} };

  const url = new URL(
    `${grant.api.url.replace(/\/+$/, "")}${route}${query === "beta=true" ? `?${query}` : ""}`,
  );
  const usage = new ReplyUsage(dialects[protocol]);
  const hidden = hiddenBy(grant, body);
  const startedAt = Date.now();
  let billable = false;
  let trouble: Trouble | null | undefined;
  try {
    const outgoing = await upstreams.request("POST", url, headersFor(request, grant, body), signal);
    // Once the reply has begun, the same errors come from the reply's stream.
    outgoing.on("error", () => {});
    let answered = false;
    outgoing.end(body, () => {
      if (!answered) billable = true;
    });
    const [reply] = (await once(outgoing, "response")) as [IncomingMessage];
    const { statusCode: status = 502, headers } = reply;
    answered = true;
    billable = status < 300;
    const replyBody = decodedBody(reply);
    if (billable) {
      trouble = null;
      response.writeHead(status, headersForBox(replyHeaders, headers, hidden));
      // Where the first chunk is already here, the headers travel with it.
      if (reply.readableLength === 0) response.flushHeaders();
      let turns = 2;
      const mask = new ReplyMask(hidden);
      // Through a relay, an empty write garbles the reply.
      const send = (bytes: Buffer): void => void (bytes.length > 0 && response.write(bytes));
      for await (const chunk of replyBody) {
        send(mask.push(chunk));
        // The first bytes are sent before any counting. Through a relay, sending takes two turns of the event loop.
        for (; turns > 0; turns--) await nextTurn();
        usage.push(chunk);
        if (response.writableNeedDrain) await once(response, "drain", { signal });
      }
      send(mask.end());
    } else {
      const text = await errorText(replyBody, hidden);
      trouble = troubleIn(status, headers, text);
      response.writeHead(status, headersForBox(replyHeaders, headers, hidden)).write(text);
    }
  } catch (error) {
    signal.throwIfAborted();
    if (/^ERR_INVALID_(CHAR|HTTP_TOKEN)$/.test(String((error as NodeJS.ErrnoException).code))) {
      const reason = "The key, or a header that goes with it, has a character that HTTP cannot carry.";
      trouble = { kind: "unauthorized", reason, resetsAt: null, final: true };
      throw new Refusal("unauthenticated", reason, "Set it again.");
    }
    const reason = `The gateway got no whole reply from ${url.origin}: ${explain(error) || (error as NodeJS.ErrnoException).code}`;
    trouble = { kind: "outage", reason, resetsAt: null, final: false };
    throw new Refusal("unavailable", reason, "Check that the sandbox can reach that address.");
  } finally {
    const { told, complete, error, refused } = usage.finish();
    if (error) trouble = troubleIn(statusOf(error), {}, maskedText(JSON.stringify({ error }), hidden));
    const counts = complete ? told : estimate(outline, Date.now() - startedAt, told, usage.writtenBytes);
    settle(billable && !refused ? counts : null, trouble);
  }
  response.end();
}
