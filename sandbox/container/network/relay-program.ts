// These programs may run on the Node of a project's image, so they use only what Node 12 has.

/** These ports are on the box's loopback, below the range of ephemeral ports. */
export const gatewayPort = 28787;
export const proxyPort = 28788;
/** A web server in the box gets this one, unless it names its own. */
export const serverPort = 28789;

/** This folder is in the relay's own file system, which the box does not share. */
export const controlFolder = "/beeverforge-relay";

/** The sandbox's answers to the relay. `dialYourself` means that it noted the host, and the relay has to connect. */
export const answers = { connected: 200, dialYourself: 202, blocked: 403, unreachable: 502 } as const;

export const windowBytes = 1024 * 1024;

/**
 * Turns each of a box's connections into a stream of one HTTP/2 session with the sandbox. It reads nothing from
 * a connection until a sandbox has answered for it, so those that arrive during a restart only wait.
 */
export const relayProgram = String.raw`
const http = require("http"), http2 = require("http2"), net = require("net");
const ignore = () => {};
const held = [];
let session = null;

function ask(headers, answered) {
  if (!session || session.destroyed || session.closed) return void held.push(() => ask(headers, answered));
  const stream = session.request({ ":method": "POST", ...headers }).on("error", ignore);
  const again = () => setTimeout(ask, 100, headers, answered);
  stream.once("close", again).once("response", (answer) => answered(stream.off("close", again), answer));
}

function join(near, far) {
  if (near.destroyed) return void far.destroy();
  near.pipe(far).pipe(near);
  near.once("close", () => (near.readableEnded ? far.end() : far.destroy()));
  far.once("close", () => (far.readableEnded ? near.end(() => near.destroy()) : near.destroy()));
}

function dial(target, connected, refused) {
  ask({ ":path": "/proxy", target: encodeURIComponent(target) }, (stream, answer) => {
    if (answer[":status"] === ${answers.connected}) return connected(stream);
    stream.resume().end();
    if (answer[":status"] !== ${answers.dialYourself}) return refused(answer[":status"], answer.reason);
    const socket = net.connect({ host: answer.address, port: Number(answer.port), allowHalfOpen: true });
    const failed = (error) => refused(${answers.unreachable}, error.code || "No connection");
    socket.once("error", failed).once("connect", () => connected(socket.off("error", failed).on("error", ignore)));
  });
}

const gateway = net.createServer({ allowHalfOpen: true }, (socket) => {
  socket.setNoDelay(true).on("error", ignore);
  ask({ ":path": "/gateway" }, (stream) => join(socket, stream));
});

const proxy = http.createServer((request, response) => {
  const refused = (status, reason) =>
    response.headersSent ? response.destroy() : response.writeHead(status, reason).end(reason + "\n");
  const [, host, path] = /^http:\/\/(?:[^/?@]*@)?([^/?]+)(.*)$/i.exec(request.url) || [];
  if (!host) return refused(400, "This proxy takes http:// addresses and CONNECT");
  dial(/:\d+$/.test(host) ? host : host + ":80", (far) => {
    const { "proxy-connection": _, ...headers } = { ...request.headers, connection: "close" };
    const options = { method: request.method, path: path.replace(/^\/?/, "/"), headers };
    const onward = http.request({ ...options, createConnection: () => far }, (reply) => {
      response.writeHead(reply.statusCode, reply.statusMessage, reply.rawHeaders);
      reply.on("aborted", () => response.destroy()).on("error", ignore).pipe(response);
    });
    request.pipe(onward.on("error", (error) => refused(${answers.unreachable}, error.code || "No reply")));
    response.once("close", () => response.writableEnded || far.destroy());
  }, refused);
});
proxy.timeout = proxy.requestTimeout = 0;
proxy.on("connect", (request, socket, early) => {
  socket.setNoDelay(true).on("error", ignore);
  dial(request.url, (far) => {
    socket.write("HTTP/1.1 200 Connected\r\n\r\n");
    if (early.length > 0) far.write(early);
    join(socket, far);
  }, (status, reason) => socket.resume().end("HTTP/1.1 " + status + " " + reason + "\r\nContent-Length: 0\r\n\r\n"));
});

const control = net.createServer((socket) => {
  if (session) session.destroy();
  const settings = { initialWindowSize: ${windowBytes} };
  const own = http2.connect("http://sandbox", { createConnection: () => socket, settings, maxSessionMemory: 64 });
  own.on("error", ignore).once("remoteSettings", () => {
    if (own.setLocalWindowSize) own.setLocalWindowSize(${windowBytes});
    session = own;
    for (const go of held.splice(0)) go();
  });
});

gateway.maxConnections = proxy.maxConnections = 512;
gateway.listen(${gatewayPort}, "127.0.0.1", () =>
  proxy.listen(${proxyPort}, "127.0.0.1", () =>
    control.listen("${controlFolder}/control", () =>
      // From here on, one malformed request must not end the other connections.
      process.on("uncaughtException", (error) => console.error(error)))));
`;

/** Connects the streams of one exec to the relay. Each sandbox process runs its own, and so gets its own session. */
export const attachProgram = `
(function attach() {
  const socket = require("net").connect("${controlFolder}/control");
  socket.once("error", () => setTimeout(attach, 10)).once("connect", () => {
    process.stdin.pipe(socket.once("close", () => process.exit())).pipe(process.stdout);
  });
})();
`;

/** The way in. It serves HTTP/2 on the streams of one exec, and connects each stream to a port of the box's loopback. */
export const inboundProgram = `
const net = require("net"), ignore = () => {};
const wire = new (require("stream").Duplex)({ read() {}, write: (chunk, _, done) => process.stdout.write(chunk, done) });
process.stdin.on("data", (chunk) => wire.push(chunk)).once("end", () => process.exit());
const server = require("http2").createServer({ settings: { initialWindowSize: ${windowBytes} }, maxSessionMemory: 64 });
server.on("session", (session) => session.setLocalWindowSize && session.setLocalWindowSize(${windowBytes}));
server.on("stream", (stream, headers) => {
  stream.on("error", ignore);
  (function dial([host, ...others]) {
    if (stream.destroyed) return;
    if (!host) return stream.respond({ ":status": ${answers.unreachable} }, { endStream: true });
    const socket = net.connect({ host, port: Number(headers.port), allowHalfOpen: true });
    const failed = () => dial(others);
    socket.once("error", failed).once("connect", () => {
      socket.setNoDelay(true).off("error", failed).on("error", () => stream.destroy());
      if (stream.destroyed) return socket.destroy();
      stream.respond({ ":status": ${answers.connected} });
      stream.once("close", () => socket.destroy()).pipe(socket).pipe(stream);
    });
  })(["127.0.0.1", "::1"]);
});
server.emit("connection", wire);
`;
