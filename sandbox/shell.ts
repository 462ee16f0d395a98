import type { Readable } from "node:stream";
import { limits } from "../core/contracts/limits.ts";
import { Refusal } from "../core/contracts/refusal.ts";

interface ShellResult {
  /** Null if a signal ended the script. */
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

export type OutputSink = (chunk: Buffer) => void;

/**
 * Runs one of the factory's own scripts with `sh -c`, on the host or in a container. With `stdout`, its output goes
 * there and is not in the result.
 */
export type Shell = (
  script: string,
  args: string[],
  stdin?: Readable,
  stdout?: OutputSink,
) => Promise<ShellResult>;

/** Gathers a script's output in bounded memory. Output longer than `limits.workBytes` has been cut. */
export function captureOutput(sink?: OutputSink) {
  const stdout = keepUpTo(limits.workBytes);
  const stderr = keepUpTo(4096);
  return {
    stdout: sink ?? stdout.add,
    stderr: stderr.add,
    result: (code: number | null): ShellResult => ({
      code,
      stdout: stdout.all(),
      stderr: stderr.all().toString().trim(),
    }),
  };
}

function keepUpTo(limit: number) {
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    add(chunk: Buffer): void {
      if (size <= limit) chunks.push(chunk);
      size += chunk.length;
    },
    all: (): Buffer => Buffer.concat(chunks),
  };
}

/** Returns the script's output, or throws a refusal with the script's error. */
export function succeed(result: ShellResult, purpose: string): Buffer {
  if (result.code === 0) return result.stdout;
  throw new Refusal(
    "unavailable",
    `The sandbox could not ${purpose}: ${result.stderr || `exit status ${result.code}`}`,
    "Check that git is installed and that the sandbox's disk has room, then try again.",
  );
}
