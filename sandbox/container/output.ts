import { setTimeout as sleep } from "node:timers/promises";
import type { Container } from "dockerode";
import { parseExitStatus } from "../wrapper.ts";
import { hasStatus } from "./daemon.ts";
import { containerShell, startExec } from "./exec.ts";
import { aliveFunction } from "./handle.ts";
import { keeperUser, runFolder } from "./layout.ts";
import { oomKilledFunction } from "./memory.ts";

/** The wrapper may have been killed before it could end what its program left behind. */
const concludeScript = `kill -9 -1; cat "$1/exit"; ${oomKilledFunction}; oom_killed "$1"`;

/** The script prints this first, to tell its output from Docker's own errors on the same stream. */
const greeting = ">";
const endedOtherwise = 64;

/**
 * Copies both output files from given offsets, until the wrapper is gone. It looks again for each line of its input.
 * Exits 0 only if all went well.
 */
const copyScript = `
${aliveFunction}
${oomKilledFunction}
printf '${greeting}'
[ -r "$1/stdout" ] && [ -r "$1/stderr" ] || exit ${endedOtherwise}
exec 3<"$1/stdout" 4<"$1/stderr" 5>&2 2>/dev/null
[ "$3 $4" = "0 0" ] || { dd bs=1 skip="$3" count=0 <&3 && dd bs=1 skip="$4" count=0 <&4; } || exit 1
while :; do
  alive "$2"; gone=$?
  cat <&3 && cat <&4 >&5 || exit 1
  [ $gone = 0 ] || break
  read -r _ || exit 1
done
read -r status <"$1/exit" && [ "$status" = 0 ] && ! oom_killed "$1" || exit ${endedOtherwise}
`;

/** Most of the output of a short command comes in its first second. */
const [quickLooks, quickLookMs, lookMs] = [20, 50, 200];
const retryMs = 500;
const giveUpMs = 60_000;

/** Where one stream of a run goes. `received` counts the bytes that are already there. */
interface Sink {
  received: number;
  write(chunk: Buffer): void;
}

export interface Launched {
  handle: string;
  /** Settles when the run may have ended. It only saves waiting for the next look. */
  ended?: Promise<unknown>;
}

interface Exit {
  /** Null if the run left no exit status. */
  code: number | null;
  outOfMemory?: boolean;
}

/** Passes on a run's output until it ends, through short outages of Docker. */
export async function watchRun(
  reach: () => Promise<Container>,
  name: string,
  launched: Launched,
  sinks: { stdout: Sink; stderr: Sink },
  signal: AbortSignal,
): Promise<Exit> {
  let failingSince: number | null = null;
  for (;;) {
    const before = sinks.stdout.received + sinks.stderr.received;
    const begunAt = Date.now();
    try {
      const container = await reach();
      const code = await copyOutput(container, name, launched, sinks, signal);
      if (code === 0) return { code };
      if (code !== endedOtherwise) throw new Error(`the copying of its output exited with status ${code}`);
      const concluded = await containerShell(container)(concludeScript, [runFolder(name)]);
      return { code: parseExitStatus(concluded.stdout.toString()), outOfMemory: concluded.code === 0 };
    } catch (error) {
      signal.throwIfAborted();
      if (hasStatus(error, 404)) return { code: null };
      const worked =
        sinks.stdout.received + sinks.stderr.received > before || Date.now() - begunAt > giveUpMs;
      if (worked) failingSince = null;
      failingSince ??= Date.now();
      if (Date.now() - failingSince > giveUpMs) throw error;
    }
    await sleep(retryMs, null, { signal });
  }
}

async function copyOutput(
  container: Container,
  name: string,
  { handle, ended }: Launched,
  { stdout, stderr }: { stdout: Sink; stderr: Sink },
  signal: AbortSignal,
): Promise<number | null> {
  let greeted: boolean | null = null;
  const pass = (sink: Sink, chunk: Buffer): void => {
    sink.write(chunk);
    sink.received += chunk.length;
  };
  const exec = await startExec(container, {
    script: copyScript,
    args: [runFolder(name), handle, String(stdout.received), String(stderr.received)],
    user: keeperUser,
    stdout(chunk) {
      const data = greeted === null ? chunk.subarray(greeting.length) : chunk;
      greeted ??= chunk.toString("latin1", 0, greeting.length) === greeting;
      if (greeted && data.length > 0) pass(stdout, data);
    },
    stderr: (chunk) => pass(stderr, chunk),
    signal,
  });
  const look = (): void => void (exec.stdin.writable && exec.stdin.write("\n"));
  let timer: NodeJS.Timeout | undefined;
  const keepLooking = (looks: number): void => {
    if (looks > 0) look();
    timer = setTimeout(keepLooking, looks < quickLooks ? quickLookMs : lookMs, looks + 1);
  };
  keepLooking(0);
  ended?.then(look, look);
  return exec.exitCode().finally(() => clearTimeout(timer));
}
