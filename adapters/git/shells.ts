import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { printfOf, quoted } from "../../core/formats/shell.ts";
import { keepAlive, type Launch, type Running } from "./running.ts";

// To start a program, Node copies its own page tables and stands still meanwhile. In a service that takes longer than
// most git commands do. So small shells stay up, and start the programs. Each ends with its standard input.

const IDLE_MS = 60_000;
const MOST_IDLE = 8;
/** A shell's status for a program that it cannot find. */
const NOT_FOUND = 127;
/** The first byte of the mark that ends a command's output. It is in no other place of the mark. */
const MARK_START = "\x1e";

/** Input travels inside the shell's command, so larger input needs a pipe of its own. */
export const SHELL_INPUT_BYTES = 32 * 1024;

type Shell = ChildProcessWithoutNullStreams;

/** The one that was used last is taken first, so that the others get to their end. */
const idle: { shell: Shell; timer: NodeJS.Timeout }[] = [];

function dismiss(shell: Shell): void {
  const at = idle.findIndex((it) => it.shell === shell);
  if (at >= 0) clearTimeout(idle.splice(at, 1)[0]?.timer);
  for (const stream of shell.stdio) stream?.destroy();
}

function take(): Shell {
  const rested = idle.pop();
  if (rested) {
    clearTimeout(rested.timer);
    keepAlive(rested.shell, true);
    return rested.shell;
  }
  const shell = spawn("/bin/sh", [], { env: {} });
  shell.on("error", () => {}).on("exit", () => dismiss(shell));
  shell.stdin?.on("error", () => {});
  shell.stderr?.setEncoding("utf8");
  return shell;
}

function rest(shell: Shell): void {
  if (idle.length >= MOST_IDLE || shell.stdin.destroyed) {
    dismiss(shell);
    return;
  }
  keepAlive(shell, false);
  idle.push({ shell, timer: setTimeout(dismiss, IDLE_MS, shell).unref() });
}

/** The braces keep a shell from running half a command, if this process dies while it writes one. */
function scriptOf({ program, args, env }: Launch, input: Buffer, mark: string): string {
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${quoted(value)}`,
  );
  const command = [...variables, ...[program, ...args].map(quoted)].join(" ");
  if (command.includes("\0")) throw new Error(`An argument or a variable for ${program} has a NUL in it.`);
  const fed = input.length > 0 ? `${printfOf(input)} 2>/dev/null | ${command}` : `${command} </dev/null`;
  const awaited = "trap 'kill $!; exit' TERM; wait $!; status=$?; trap - TERM";
  return `{ ${fed} & ${awaited}; printf '${mark}%d\\n' $status >&2; printf '${mark}'; }\n`;
}

/** How many bytes at the end of `data` may be the beginning of `mark`, or all of it. */
function overlap(data: Buffer, mark: string): number {
  const tail = data.toString("latin1", Math.max(0, data.length - mark.length));
  const end = tail.slice(Math.max(0, tail.lastIndexOf(MARK_START)));
  return mark.startsWith(end) ? end.length : 0;
}

/** Runs a program through one of the shells. No process list shows its environment or its input. */
export function runInShell(launch: Launch, input: Buffer): Running {
  const mark = MARK_START + randomUUID();
  const script = scriptOf(launch, input, mark);
  const shell = take();
  let [hasStatus, hasOutput] = [false, false];

  let end: (status: number | null | Error) => void = () => {};
  const ended = new Promise<number | null | Error>((resolve) => {
    const died = (): void => end(null);
    end = (status) => {
      shell.off("error", end).off("exit", died);
      resolve(status);
    };
    shell.on("error", end).on("exit", died);
  });

  let unsaid = "";
  function onStderr(text: string): void {
    unsaid += text;
    const at = unsaid.indexOf(mark);
    const said = at < 0 ? unsaid.length - overlap(Buffer.from(unsaid), mark) : at;
    launch.onStderr(unsaid.slice(0, said));
    unsaid = unsaid.slice(said);
    const status = at < 0 ? undefined : /^(\d+)\n/.exec(unsaid.slice(mark.length))?.[1];
    if (!status) return;
    hasStatus = true;
    shell.stderr.off("data", onStderr);
    end(Number(status) === NOT_FOUND ? new Error(`${launch.program} is not on the PATH`) : Number(status));
  }

  async function* stdout(): AsyncGenerator<Buffer> {
    let held: Buffer = Buffer.alloc(0);
    try {
      for await (const chunk of shell.stdout.iterator({ destroyOnReturn: false })) {
        const data = held.length > 0 ? Buffer.concat([held, chunk]) : (chunk as Buffer);
        const sure = data.length - overlap(data, mark);
        held = data.subarray(sure);
        if (sure > 0) yield data.subarray(0, sure);
        hasOutput = held.length === mark.length;
        if (hasOutput) return;
      }
    } catch {
      // The shell is gone.
    }
    // Output without its mark may have been cut short.
    throw new Error(`${launch.program} was ended before all of its output had come.`);
  }

  shell.stderr?.on("data", onStderr);
  shell.stdin?.write(script);
  let isStopped = false;
  return {
    stdout: stdout(),
    ended,
    stop() {
      if (isStopped) return;
      isStopped = true;
      if (!hasStatus) shell.kill();
      if (hasStatus && hasOutput) rest(shell);
      else dismiss(shell);
    },
  };
}
