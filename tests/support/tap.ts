import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";

/** A proxy that notes the body of every request, and can hold one back. */
export async function startTap(target) {
  const bodies = [];
  let hold = null;
  const server = createServer(async (incoming, response) => {
    const body = await buffer(incoming).catch(() => Buffer.alloc(0));
    if (hold && body.includes(hold.text)) {
      const { caught } = hold;
      hold = null;
      await new Promise(caught);
    }
    request(target + incoming.url, { method: incoming.method, headers: incoming.headers }, (reply) => {
      bodies.push(body.toString());
      reply.on("error", () => response.destroy()).pipe(response.writeHead(reply.statusCode, reply.headers));
    })
      .on("error", () => response.destroy())
      .end(body);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    /** Of the requests that the target has answered. */
    bodies,
    /** Holds the next request with this text in it. Resolves, once there is one, to the function that lets it go. */
    holdNext: (text) => new Promise((caught) => (hold = { text, caught })),
  };
}
