import { format } from "node:util";
import { explain } from "../core/contracts/refusal.ts";
import { inert } from "../core/formats/text.ts";
import { redact } from "../core/policy/secrets/secrets.ts";

const REPEAT_MS = 60_000;

export type Warn = (what: string, error: unknown) => void;
export type Note = (what: string, fields?: Record<string, unknown>) => void;

const loggable = (text: string): string => redact(inert(text), []);

/** Logs a fault once a minute at most, since what is down is retried often. */
function warner(write: (what: string, cause: string) => void): Warn {
  const lastSaid = new Map<string, number>();
  return (what, error) => {
    // A failed query's own message lists its parameters, which may be anybody's text.
    const cause = loggable(
      explain(error instanceof Error && error.cause instanceof Error ? error.cause : error),
    );
    for (const [said, at] of lastSaid) if (Date.now() - at > REPEAT_MS) lastSaid.delete(said);
    if (lastSaid.has(what + cause)) return;
    lastSaid.set(what + cause, Date.now());
    write(loggable(what), cause);
  };
}

/** As text it has only the faults, which keeps a terminal quiet. */
export const textLog = (service: string): { warn: Warn; note: Note } => ({
  warn: warner((what, cause) => console.error(`${service}: ${what}: ${cause}`)),
  note() {},
});

/** One object a line, on standard error. It takes the console over, so that no library or add-on breaks that. */
export async function jsonLog(service: string): Promise<{ warn: Warn; note: Note }> {
  const { pino } = await import("pino");
  const log = pino(
    {
      base: { service, pid: process.pid },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    process.stderr,
  );
  console.log = console.info = (...parts) => log.info(inert(format(...parts)));
  console.error = console.warn = (...parts) => log.warn(loggable(format(...parts)));
  return {
    warn: warner((what, cause) => log.warn({ cause }, what)),
    note: (what, fields = {}) => log.info(fields, what),
  };
}
