import type { Server } from "node:http";
import { createAdaptorServer } from "@hono/node-server";
import type { Hono } from "hono";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { inert } from "../core/formats/text.ts";
import { redact } from "../core/policy/secrets.ts";
import { readSettings, type Settings } from "./settings.ts";

const STOP_MS = 5000;
const REPEAT_MS = 60_000;

export type Warn = (what: string, error: unknown) => void;

/** Logs a fault once a minute at most, since what is down is retried often. */
function warner(service: string): Warn {
  const lastSaid = new Map<string, number>();
  return (what, error) => {
    // A failed query's own message lists its parameters, which may be anybody's text.
    const cause = error instanceof Error && error.cause instanceof Error ? error.cause : error;
    const line = redact(inert(`${service}: ${what}: ${explain(cause)}`), []);
    for (const [said, at] of lastSaid) if (Date.now() - at > REPEAT_MS) lastSaid.delete(said);
    if (lastSaid.has(line)) return;
    lastSaid.set(line, Date.now());
    console.error(line);
  };
}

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
  start: (settings: Settings, warn: Warn) => Promise<() => Promise<void>>,
): Promise<void> {
  const warn = warner(name);
  let stop = async (): Promise<void> => {};
  const exit = (): void => {
    setTimeout(() => process.exit(0), STOP_MS);
    stop().finally(() => process.exit(0));
  };
  for (const event of ["SIGINT", "SIGTERM", "disconnect"]) process.once(event, exit);
  try {
    stop = await start(readSettings(), warn);
  } catch (error) {
    warn("It could not start", error);
    process.exit(1);
  }
}
