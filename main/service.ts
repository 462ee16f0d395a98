import { createServer, IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { setFlagsFromString } from "node:v8";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { limits } from "../core/contracts/limits.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { jsonLog, type Note, textLog, type Warn } from "./log.ts";
import { readSettings, type Settings } from "./settings.ts";

/** Docker and `up` both kill a service ten seconds after they have asked it to stop. */
const STOP_MS = 8000;

export function portRefusal(error: NodeJS.ErrnoException, host: string, port: number): Refusal {
  const cause = error.code === "EADDRINUSE" ? "is in use" : `cannot be opened on ${host} (${error.code})`;
  return new Refusal(
    "conflict",
    `Port ${port} ${cause}.`,
    "Free it, or choose another with --port or BEEVERFORGE_PORT.",
  );
}

/** Takes some of a port's requests before its app sees them. */
export interface Bypass {
  takes(request: IncomingMessage): boolean;
  request(request: IncomingMessage, response: ServerResponse): unknown;
  upgrade(request: IncomingMessage, socket: Duplex, early: Buffer): unknown;
}

/**
 * Once a server listens for upgrades, Node treats no request that offers one as an ordinary request. But some clients
 * offer HTTP/2 with every call, so this hides the offer unless the bypass takes the request.
 */
function upgradingOnly(bypass?: Bypass): typeof IncomingMessage {
  const offers = new WeakSet<IncomingMessage>();
  return class extends IncomingMessage {
    set upgrade(offered: boolean) {
      if (offered) offers.add(this);
    }
    get upgrade(): boolean {
      return offers.has(this) && this.headers.upgrade !== "h2c" && Boolean(bypass?.takes(this));
    }
  };
}

/** Gives the function that closes the server. */
export async function listen(app: Hono, host: string, port: number, bypass?: Bypass): Promise<() => void> {
  const toApp = getRequestListener(app.fetch);
  const server = createServer({ IncomingMessage: upgradingOnly(bypass) }, (request, response) =>
    bypass?.takes(request) ? bypass.request(request, response) : toApp(request, response),
  );
  server.on("upgrade", (request, socket, early) =>
    bypass?.upgrade(
      request,
      socket.on("error", () => {}),
      early,
    ),
  );
  server.keepAliveTimeout = limits.idleConnectionMs;
  await new Promise<void>((resolve, reject) => {
    server.once("error", (error) => reject(portRefusal(error, host, port))).listen(port, host, resolve);
  });
  return () => {
    server.close();
    server.closeAllConnections();
  };
}

/** A long-running process: `start` gives the function that stops it. It ends with the `up` that started it. */
export async function runService(
  name: string,
  start: (settings: Settings, warn: Warn, note: Note) => Promise<() => Promise<void>>,
): Promise<void> {
  // On a machine with much memory, V8 lets garbage grow to three times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=50");
  let { warn, note } = textLog(name);
  let stopping = false;
  let stop = async (): Promise<void> => {};
  const exit = (): void => {
    if (stopping) return;
    stopping = true;
    const end = (clean: boolean): never => {
      note("stopped", { clean });
      process.exit(0);
    };
    setTimeout(end, STOP_MS, false);
    stop().then(
      () => end(true),
      () => end(false),
    );
  };
  for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.on(event, exit);
  try {
    const settings = readSettings();
    if (settings.BEEVERFORGE_LOG_FORMAT === "json") ({ warn, note } = await jsonLog(name));
    stop = await start(settings, warn, note);
    note("started");
  } catch (error) {
    warn("It could not start", error);
    process.exit(1);
  }
}
