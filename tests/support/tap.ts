import { once } from "node:events";
import { createServer, request } from "node:http";
import { buffer } from "node:stream/consumers";

/** A proxy that notes the body of every request, can hold one back, and can `edit` each chunk of a reply. */
export async function startTap(target, { host = "127.0.0.1", edit = undefined } = {}) {
  const bodies = [];
  let hold = null;
  const server = createServer(async (incoming, response) => {
    const body = await buffer(incoming).catch(() => Buffer.alloc(0));
    if (hold && body.includes(hold.text)) {
      const { caught } = hold;
      hold = null;
      await new Promise(caught);
    }
    const onward = request(
      target + incoming.url,
      { method: incoming.method, headers: incoming.headers },
      (reply) => {
        bodies.push(body.toString());
        reply.on("error", () => response.destroy());
        (edit ? reply.map(edit) : reply)
          .on("error", () => {})
          .pipe(response.writeHead(reply.statusCode, reply.headers));
      },
    );
    onward.on("error", () => response.destroy()).end(body);
    // Otherwise the target could never close, after a client has left in the middle of a request.
    response.on("close", () => response.writableFinished || onward.destroy());
  });
  await once(server.listen(0, host).unref(), "listening");
  return {
    url: `http://${host}:${server.address().port}`,
    /** Of the requests that the target has answered. */
    bodies,
    /** Holds the next request with this text in it. Resolves, once there is one, to the function that lets it go. */
    holdNext: (text) => new Promise((caught) => (hold = { text, caught })),
  };
}
