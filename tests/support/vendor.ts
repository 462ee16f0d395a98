import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");

/** A whole Chat Completions reply. */
export const completion = (input, output) =>
  JSON.stringify({ choices: [], usage: { prompt_tokens: input, completion_tokens: output } });

/**
 * A model's service in plain HTTP, for what aimock cannot script: headers, exact usage and broken streams.
 * `reply` gets the response and `{ url, headers, body }`, and may give the text to end it with.
 */
export async function startVendor(reply, host = "127.0.0.1") {
  const vendor = { reply, seen: [], url: "", stop: () => server.close().closeAllConnections() };
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => "");
    const seen = { url: request.url, headers: request.headers, body: JSON.parse(body || "null") };
    vendor.seen.push(seen);
    const given = await vendor.reply(response, seen);
    if (typeof given === "string") response.end(given);
  });
  await once(server.listen(0, host), "listening");
  vendor.url = `http://${host}:${server.address().port}`;
  return vendor;
}
