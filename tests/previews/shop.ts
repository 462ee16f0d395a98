import { request } from "node:http";
import { eventually } from "../support/waiting.ts";

/** A web server that tells what it was asked, greets and echoes on a WebSocket's connection, and misbehaves on request. */
export const server = String.raw`
const { readFileSync } = require("node:fs");
const server = require("node:http").createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://shop");
  if (pathname === "/exit") process.exit(3);
  if (pathname === "/hang") Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 600_000);
  if (pathname === "/flood") setInterval(() => console.log("x".repeat(100_000)), 1);
  if (pathname === "/raw") return request.socket.end(searchParams.get("reply"));
  if (pathname === "/echo") return request.pipe(response);
  if (pathname === "/asked") return response.end(JSON.stringify({ headers: request.headers, env: process.env }));
  response.writeHead(200, { "content-type": "text/html" }).end(readFileSync("index.html"));
});
server.on("upgrade", ({ headers: { "sec-websocket-key": key } }, socket) => {
  const accept = require("node:crypto").hash("sha1", key + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11", "base64");
  socket.on("error", () => {});
  socket.write("HTTP/1.1 101 Yes\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: " + accept + "\r\n\r\n");
  if (key) socket.write("\x81\x02hi", "latin1");
  socket.pipe(socket);
});
server.listen(process.env.PORT, "localhost", () => console.log("The shop is open"));
`;

/** A project with a preview, whose agent writes "Hello" on its page. */
export const addShop = (factory, { preview = {}, manifest = {}, files = {}, ...more } = {}) =>
  factory.project({
    manifest: { preview: { command: "node server.cjs", ...preview }, ...manifest },
    files: { "server.cjs": server, "index.html": "<h1>Closed</h1>\n", ...files },
    agent: { implement: "echo '<h1>Hello</h1>' >index.html", adjust: "echo '<h1>Welcome</h1>' >index.html" },
    ...more,
  });

/** Node does not resolve the names under localhost, so this goes to loopback and names the host in a header. */
function send(address, { headers, body, ...options } = {}) {
  const { host, port, pathname, search } = new URL(address);
  const to = { host: "127.0.0.1", port, path: pathname + search, agent: false };
  return request({ ...to, headers: { host, ...headers }, ...options }).end(body);
}

export const ask = (address, options) =>
  new Promise((resolve, reject) => {
    send(address, options)
      .on("error", reject)
      .on("response", (response) =>
        response.toArray().then((chunks) => {
          const bytes = Buffer.concat(chunks);
          resolve({ status: response.statusCode, headers: response.headers, bytes, text: String(bytes) });
        }, reject),
      );
  });

/** Gives the socket, or the status of a refusal. */
export const upgrade = (address, headers) =>
  new Promise((resolve, reject) => {
    send(address, { headers: { connection: "Upgrade", upgrade: "websocket", ...headers } })
      .on("error", reject)
      .on("response", (response) => resolve(response.resume().statusCode))
      .on("upgrade", (_, socket) => resolve(socket));
  });

/** Opens a card's preview and follows its link, as a browser would. */
export async function visit(card, token) {
  const { url } = await card.act("preview", {}, token);
  const { origin } = new URL(url);
  const [cookie] = (await ask(url)).headers["set-cookie"][0].split(";");
  return {
    url,
    origin,
    cookie,
    get: (path = "/", { headers, ...options } = {}) =>
      ask(origin + path, { headers: { cookie, ...headers }, ...options }),
    upgrade: (headers) => upgrade(`${origin}/socket`, { cookie, origin, ...headers }),
  };
}

export const reaches = (card, state) =>
  eventually(async () => {
    const preview = await card.act("preview.show");
    return preview.state === state && preview;
  });
