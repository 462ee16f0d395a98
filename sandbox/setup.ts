import { randomUUID } from "node:crypto";
import type { BoxSpec } from "../core/contracts/boxes/box.ts";
import { limits } from "../core/contracts/limits.ts";
import { strictShell } from "../core/formats/strict-shell.ts";
import type { Program, Progress, SetupFailure } from "./kind.ts";

/** Runs a program to its end, or until the signal, with its output going to the setup log. */
export type RunStep = (name: string, program: Program, signal: AbortSignal) => Promise<number | null>;

/** Runs the commands in order. Returns the first that fails, or null. */
export async function runSetup(
  commands: string[],
  runStep: RunStep,
  { log, signal }: Progress,
): Promise<string | null> {
  const deadline = AbortSignal.timeout(limits.setupMs);
  for (const command of commands) {
    signal.throwIfAborted();
    log(`$ ${command}\n`);
    const program = { argv: strictShell(command), stdin: "", env: {} };
    try {
      // A command's key has no dot, so these names cannot collide with one.
      const code = await runStep(`setup.${randomUUID()}`, program, AbortSignal.any([signal, deadline]));
      if (code === 0) continue;
      log(code === null ? "It ended without an exit status.\n" : `It exited with status ${code}.\n`);
    } catch (error) {
      if (signal.aborted || !deadline.aborted) throw error;
      log(`It was stopped: setup may take ${limits.setupMs / 60_000} minutes.\n`);
    }
    return command;
  }
  return null;
}

export function setupFailure(spec: BoxSpec, command: string): SetupFailure {
  return { end: "setup_failed", on: spec.commit === spec.base ? "base" : "commit", command };
}
