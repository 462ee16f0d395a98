import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A loopback server whose `handle` gives `[status, body, headers]`. */
export async function serve(handle) {
  const server = createServer(async (request, response) => {
    const [status, body, headers] = await handle(request, await text(request), response);
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  return { server, stop, url: `http://127.0.0.1:${server.address().port}` };
}

/** What both services have: messages, a rate limit, an outage, and a list of the rules that a client broke. */
export function chatState() {
  let limit = null;
  const state = {
    messages: [],
    breaches: [],
    down: false,
    /** The next write gets a 429. */
    limitFor(seconds) {
      limit = { seconds };
    },
    /** The seconds that a write has to wait, if any. */
    throttled() {
      if (!limit) return 0;
      if (limit.until > Date.now()) state.breaches.push("a write came before its time");
      limit.until ??= Date.now() + limit.seconds * 1000;
      return Math.max(0, Math.ceil((limit.until - Date.now()) / 1000));
    },
  };
  return state;
}
