import { randomBytes } from "node:crypto";
import { Readable, type Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { printfOf, quoted } from "../core/formats/shell.ts";
import { factoryGitEnvironment } from "./git/environment.ts";
import { captureOutput, type OutputSink, type Shell } from "./shell.ts";

// Entering a container, or starting a process from Node, takes longer than many of the factory's scripts do.
// A session is one `sh` that stays, and starts each script that is written to its input.

export interface Sinks {
  stdout: OutputSink;
  stderr: OutputSink;
}

/** A running `sh -s`. Destroying `stdin` ends it once it is idle. */
export interface Link {
  stdin: Writable;
  /** Settles when its output has ended. */
  ended: Promise<unknown>;
}

/** Input travels as an argument of `printf`, at up to four characters a byte. */
const LARGEST_INPUT_BYTES = 24 * 1024;
const ANSWER_MS = 1000;
const STATUS_DIGITS = 3;

const ignored: Sinks = { stdout() {}, stderr() {} };

export const exportOf = (env: Record<string, string>): string =>
  Object.entries(env).reduce((line, [name, value]) => `${line} && export ${quoted(`${name}=${value}`)}`, ":");

/** Passes a stream on up to a mark, and then calls `done` with the status that follows the mark. */
function upTo(mark: string, sink: OutputSink, done: (status: number) => void): OutputSink {
  const tail = mark.length + STATUS_DIGITS;
  let held = Buffer.alloc(0);
  return (chunk) => {
    const data = Buffer.concat([held, chunk]);
    const at = data.indexOf(mark);
    const passed = at === -1 ? Math.max(0, data.length - tail) : at;
    if (passed > 0) sink(data.subarray(0, passed));
    held = data.subarray(passed);
    if (at !== -1 && held.length >= tail) done(Number(held.toString("latin1", mark.length, tail)));
  };
}

export class Session<L extends Link> {
  private constructor(
    readonly link: L,
    private readonly output: { to: Sinks; cut(): void; isOver: boolean },
  ) {}

  static async open<L extends Link>(start: (sinks: Sinks) => Promise<L>): Promise<Session<L>> {
    const output = { to: ignored, cut(): void {}, isOver: false };
    const link = await start({
      stdout: (chunk) => output.to.stdout(chunk),
      stderr: (chunk) => output.to.stderr(chunk),
    });
    const end = (): void => {
      output.isOver = true;
      output.cut();
    };
    link.ended.then(end, end);
    return new Session(link, output);
  }

  /** Runs a line of shell. Returns its status, or null if the session has ended. A sink's error is thrown. */
  ask(line: string, sinks = ignored): Promise<number | null> {
    const { output, link } = this;
    if (output.isOver) return Promise.resolve(null);
    const mark = randomBytes(16).toString("hex");
    return new Promise<number | null>((resolve, reject) => {
      let open = 2;
      const done = (status: number): void => void (--open === 0 && resolve(status));
      output.to = { stdout: upTo(mark, sinks.stdout, done), stderr: upTo(mark, sinks.stderr, done) };
      output.cut = () => link.ended.then(() => resolve(null), reject);
      const report = `set -- $?; printf ${mark}%0${STATUS_DIGITS}d "$1"; printf ${mark}%0${STATUS_DIGITS}d "$1" >&2`;
      // With the braces, a line that is cut short is not run.
      link.stdin.write(`{ ${line}; ${report}; }\n`);
    }).finally(() => {
      output.to = ignored;
    });
  }

  /** Whether it still takes lines. It may have been killed or stopped while it was idle, or its connection lost. */
  async answers(): Promise<boolean> {
    const late = new AbortController();
    const answer = Promise.race([this.ask(":"), sleep(ANSWER_MS, null, { signal: late.signal })]);
    return (await answer.catch(() => null).finally(() => late.abort())) === 0;
  }

  /** Gives the session up to a line that replaces the shell. From then on, `link` is that program's. */
  async become(line: string, sinks: Sinks): Promise<void> {
    const { output, link } = this;
    // The shell reads ahead, so the program's input must wait until the line has been read.
    await new Promise<void>((resolve) => {
      const stdout: OutputSink = (chunk) => {
        output.to = sinks;
        if (chunk.length > 1) sinks.stdout(chunk.subarray(1));
        resolve();
      };
      output.to = { ...sinks, stdout };
      output.cut = resolve;
      if (output.isOver) resolve();
      else link.stdin.write(`{ printf .; ${line}; exit; }\n`);
    });
  }

  close(): void {
    this.link.stdin.destroy();
  }
}

/** Gives the whole input if it is small, and else a stream of all of it. */
async function peek(stdin: Readable | undefined): Promise<Buffer | Readable> {
  if (!stdin) return Buffer.alloc(0);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stdin.iterator({ destroyOnReturn: false })) {
    chunks.push(Buffer.from(chunk));
    size += Buffer.byteLength(chunk);
    if (size <= LARGEST_INPUT_BYTES) continue;
    const whole = async function* (): AsyncGenerator<Buffer | string> {
      yield* chunks;
      yield* stdin;
    };
    return Readable.from(whole()).once("close", () => stdin.destroy());
  }
  return Buffer.concat(chunks);
}

/** Where sessions come from. `take` gives null if none can be had. */
export interface Sessions<L extends Link> {
  take(): Promise<Session<L> | null>;
  giveBack(session: Session<L>): void;
}

/** Runs scripts in a session. One with a large input, or without a session, is left to `plain`. */
export function sessionShell<L extends Link>(sessions: Sessions<L>, plain: Shell): Shell {
  return async (script, args, stdin, stdout) => {
    const input = await peek(stdin);
    if (input instanceof Readable) return plain(script, args, input, stdout);
    const session = await sessions.take();
    if (!session) return plain(script, args, Readable.from([input]), stdout);
    const output = captureOutput(stdout);
    const words = [`umask 022; ${script}`, "sh", ...args].map(quoted).join(" ");
    const run = `(${exportOf(factoryGitEnvironment)} && exec sh -c ${words})`;
    const code = await session.ask(
      input.length > 0 ? `${printfOf(input)} | ${run}` : `${run} </dev/null`,
      output,
    );
    if (code !== null) sessions.giveBack(session);
    return output.result(code);
  };
}
