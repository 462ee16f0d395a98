import type { Server } from "node:http";
import { createAdaptorServer } from "@hono/node-server";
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

/** Gives the function that closes the server. */
export async function listen(app: Hono, host: string, port: number): Promise<() => void> {
  const server = createAdaptorServer({ fetch: app.fetch }) as Server;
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
