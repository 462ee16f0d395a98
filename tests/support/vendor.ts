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

/** Shell that asks the model `times` times, as a CLI would, and notes each reply in the workspace. */
export const asks = (times, model = "own") => `'${process.execPath}' --input-type=module -e '
import { appendFileSync } from "node:fs";
const { OPENAI_BASE_URL, OPENAI_API_KEY } = process.env;
const request = { method: "POST", headers: { authorization: "Bearer " + OPENAI_API_KEY }, body: JSON.stringify({ model: "${model}", max_tokens: 500 }) };
for (let n = 0; n < ${times}; n++) {
  const reply = await fetch(OPENAI_BASE_URL + "/chat/completions", request);
  appendFileSync("work.txt", await reply.text());
  if (!reply.ok) await new Promise((resolve) => setTimeout(resolve, 600000));
}'`;
