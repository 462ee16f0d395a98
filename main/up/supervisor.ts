import type { ChildProcess } from "node:child_process";
import { once } from "node:events";

const FIRST_DELAY_MS = 200;
const LONGEST_DELAY_MS = 10_000;
/** A service that ran for this long counts as having started properly. */
const STEADY_MS = 5000;
const KILL_AFTER_MS = 10_000;

export interface Supervised {
  name: string;
  /** How often the process has exited by itself. */
  deaths(): number;
  /** When the process last said that it is still busy starting, or 0. */
  heardAt(): number;
  stop(): Promise<void>;
}

/** Keeps a process running until it is stopped. */
export function supervise(
  name: string,
  launch: () => ChildProcess,
  onStart: (pid: number) => void,
): Supervised {
  let child: ChildProcess | null = null;
  let timer: NodeJS.Timeout | undefined;
  let stopping = false;
  let deaths = 0;
  let heardAt = 0;
  let delay = FIRST_DELAY_MS;

  function start(): void {
    const startedAt = Date.now();
    child = launch();
    if (child.pid) onStart(child.pid);
    child.on("error", (error) => console.error(`${name}: ${error.message}`));
    child.on("message", () => (heardAt = Date.now()));
    child.once("exit", (code, signal) => {
      child = null;
      if (stopping) return;
      deaths++;
      delay =
        signal || Date.now() - startedAt > STEADY_MS ? FIRST_DELAY_MS : Math.min(delay * 2, LONGEST_DELAY_MS);
      console.error(`The ${name} ended (${signal ?? `status ${code}`}), and is started again.`);
      timer = setTimeout(start, delay);
    });
  }

  start();
  return {
    name,
    deaths: () => deaths,
    heardAt: () => heardAt,
    async stop() {
      stopping = true;
      clearTimeout(timer);
      const running = child;
      if (!running?.pid) return;
      // SIGINT is used because on SIGTERM Postgres would wait for its clients. The other services treat both alike.
      running.kill("SIGINT");
      const force = setTimeout(() => running.kill("SIGKILL"), KILL_AFTER_MS);
      await once(running, "exit");
      clearTimeout(force);
    },
  };
}
