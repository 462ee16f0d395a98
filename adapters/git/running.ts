import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { pipeline } from "node:stream";

export interface Launch {
  program: string;
  args: string[];
  /** All of the program's environment. */
  env: NodeJS.ProcessEnv;
  onStderr(text: string): void;
}

export interface Running {
  stdout: AsyncIterable<Buffer>;
  /** The exit status, or why the program could not be started. Null if it was killed. */
  ended: Promise<number | null | Error>;
  /** Ends the program, if it still runs. It has to be called in any case. */
  stop(): void;
}

/** Only a child that is at work may keep this process alive. */
export function keepAlive(child: ChildProcessWithoutNullStreams, keeps: boolean): void {
  for (const handle of [child, ...(child.stdio as unknown as Socket[])]) handle[keeps ? "ref" : "unref"]();
}

/** Runs a program as a child of this process. With `asGroup`, stopping it also ends all that it has started. */
export function runAsChild(
  { program, args, env, onStderr }: Launch,
  input: Uint8Array | AsyncIterable<Uint8Array>,
  asGroup: boolean,
): Running {
  const child = spawn(program, args, { env, detached: asGroup });
  child.stderr.setEncoding("utf8").on("data", onStderr);
  // It may exit without reading its input. Its exit status says why.
  child.stdin.on("error", () => {});
  if (input instanceof Uint8Array) child.stdin.end(input);
  else pipeline(input, child.stdin, () => {});
  let isClosed = false;
  child.on("close", () => (isClosed = true));
  return {
    stdout: child.stdout,
    ended: new Promise((resolve) => child.on("error", resolve).on("close", resolve)),
    stop() {
      try {
        if (!asGroup) child.kill();
        else if (child.pid && !isClosed) process.kill(-child.pid);
      } catch {
        // The group has already ended.
      }
    },
  };
}
