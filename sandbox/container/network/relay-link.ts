import { createServer, type ServerHttp2Stream } from "node:http2";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Container } from "dockerode";
import { hasStatus } from "../daemon.ts";
import { answers, attachProgram, windowBytes } from "./relay-program.ts";
import { runInRelay } from "./relay-wire.ts";

/** What the sandbox does with the connections of one box. */
export interface RelayHandlers {
  gateway(connection: Duplex): void;
  /** `target` is what the box asked the proxy for. It has to be answered on `stream`. */
  proxy(target: string, stream: ServerHttp2Stream): Promise<void>;
}

const greetingMs = 30_000;
const retryMs = 500;

/** Opens a session with a relay, over an exec. It resolves once the relay listens. */
export async function attach(
  relay: Container,
  handlers: RelayHandlers,
  signal: AbortSignal,
): Promise<{ closed: Promise<void> }> {
  const { wire, socket, said } = await runInRelay(relay, attachProgram, signal);
  const server = createServer({
    settings: { initialWindowSize: windowBytes, maxConcurrentStreams: 1024 },
    maxSessionMemory: 64,
  });
  server.on("stream", (stream, headers) => {
    stream.on("error", () => {});
    if (stream.destroyed) return;
    if (headers[":path"] === "/proxy") {
      handlers.proxy(String(headers.target), stream).catch(() => stream.destroy());
      return;
    }
    stream.respond({ ":status": answers.connected });
    handlers.gateway(stream);
  });

  return new Promise((resolve, reject) => {
    const late = setTimeout(() => socket.destroy(), greetingMs);
    const closed = new Promise<void>((done) => socket.once("close", done));
    server.once("session", (session) => {
      session.on("error", () => {}).once("close", () => socket.destroy());
      session.once("remoteSettings", () => {
        clearTimeout(late);
        session.setLocalWindowSize(windowBytes);
        resolve({ closed });
      });
      closed.then(() => session.destroy());
    });
    closed.then(() => {
      clearTimeout(late);
      reject(new Error(said() || "it did not answer"));
    });
    server.emit("connection", wire);
  });
}

/** Attaches again whenever the session ends, until the signal or until the relay is removed. */
export async function stayAttached(
  relay: Container,
  handlers: RelayHandlers,
  signal: AbortSignal,
): Promise<void> {
  while (!signal.aborted) {
    try {
      await (await attach(relay, handlers, signal)).closed;
    } catch (error) {
      if (hasStatus(error, 404)) return;
    }
    await sleep(retryMs, null, { signal }).catch(() => {});
  }
}
