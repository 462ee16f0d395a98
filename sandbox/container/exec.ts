import type { Socket } from "node:net";
import { addAbortSignal, type Duplex } from "node:stream";
import { finished } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Container } from "dockerode";
import { factoryGitEnvironment } from "../git/environment.ts";
import { captureOutput, type Shell } from "../shell.ts";
import { asAssignments, boxUser } from "./layout.ts";

export interface ExecRequest {
  script: string;
  args: string[];
  user: string;
  env?: Record<string, string>;
  cwd?: string;
  /** Each chunk is handled before the next is read, which is all the back-pressure needed. */
  stdout(chunk: Buffer): void;
  stderr(chunk: Buffer): void;
  /** Aborting detaches from the script, which goes on running. */
  signal?: AbortSignal;
}

export interface Exec {
  /** Over SSH it is no socket, and has no `ref` or `unref`. */
  stdin: Duplex & Partial<Pick<Socket, "ref" | "unref">>;
  /** Settles when the script has ended, or the connection is lost. */
  ended: Promise<void>;
  /** Resolves when the output has ended. Null if Docker has no status for it. */
  exitCode(): Promise<number | null>;
}

export async function startExec(container: Container, request: ExecRequest): Promise<Exec> {
  const exec = await container.exec({
    Cmd: ["sh", "-c", request.script, "sh", ...request.args],
    User: request.user,
    Env: asAssignments(request.env ?? {}),
    WorkingDir: request.cwd ?? "/",
    AttachStdin: true,
    AttachStdout: true,
    AttachStderr: true,
  });
  const socket = await exec.start({ hijack: true, stdin: true });
  if (request.signal) addAbortSignal(request.signal, socket);
  const ended = finished(socket, { writable: false }).finally(() => socket.destroy());
  // Not every caller waits for the end.
  ended.catch(() => {});
  const sink = (take: (chunk: Buffer) => void) => ({
    write(chunk: Buffer): void {
      try {
        if (!socket.destroyed) take(chunk);
      } catch (error) {
        socket.destroy(error as Error);
      }
    },
  });
  container.modem.demuxStream(socket, sink(request.stdout), sink(request.stderr));

  return {
    stdin: socket,
    ended,
    async exitCode() {
      await ended;
      // Docker may close the output a moment before it records the status.
      for (let waitMs = 5; waitMs < 2000; waitMs *= 2) {
        const { Running, ExitCode } = await exec.inspect();
        if (!Running) return ExitCode;
        await sleep(waitMs);
      }
      return null;
    },
  };
}

/** Runs the factory's own scripts, by default as the box's user. */
export function containerShell(container: Container, user = boxUser): Shell {
  return async (script, args, stdin, stdout) => {
    const output = captureOutput(stdout);
    const exec = await startExec(container, {
      script: `umask 022; ${script}`,
      args,
      user,
      env: factoryGitEnvironment,
      ...output,
    });
    stdin?.once("error", (error) => exec.stdin.destroy(error)).pipe(exec.stdin);
    try {
      return output.result(await exec.exitCode());
    } finally {
      stdin?.destroy();
    }
  };
}
