import { sourceOf } from "../../adapters/git/bundles.ts";
import type { BoxSpec, Command } from "../../core/contracts/boxes/box.ts";
import type { BoxTrouble } from "../../core/contracts/jobs/effect.ts";
import { describeEnding } from "../../core/formats/endings.ts";
import { knownSecrets, type ProjectServices } from "../services.ts";
import { type OutputHooks, type Ran, readOutput } from "./output.ts";
import { withFreshBuild } from "./setup-builds.ts";
import { withCredentials } from "./spec.ts";

// Starting and following a command in a box, whoever it is for.

const KILL_RETRY_MS = 2000;

export interface Watch {
  /** The worker is shutting down. Whatever is followed goes on, and the next worker finds it. */
  closing: AbortSignal;
  /** Whatever is followed has to end now: nobody needs its result, or a person has stepped in. */
  ending: AbortSignal;
}

/** The sandbox restarted before it launched the command, which is therefore safe to start again. */
export class NotStarted extends Error {}

export async function launchCommand(
  services: ProjectServices,
  spec: BoxSpec,
  command: Command,
  runs: "agent" | "gate",
): Promise<"launched"> {
  const { vault, project, box } = services;
  const complete = await withCredentials(vault, project, command, runs);
  await box.start(await withFreshBuild(services, spec), complete, sourceOf(services));
  return "launched";
}

/** Reads a command's output from its first byte. It kills the command when `kill` says so, or the watch is ending. */
export async function readCommand(
  services: ProjectServices,
  { box, key }: { box: string; key: number },
  watch: Watch,
  { kill, ...hooks }: OutputHooks & { kill?: AbortSignal },
): Promise<Ran> {
  const secrets = await knownSecrets(services);
  const signal = AbortSignal.any([watch.ending, ...(kill ? [kill] : [])]);
  let killing: NodeJS.Timeout | undefined;
  const killOnce = (): Promise<void> =>
    services.box
      .kill(box, String(key))
      .catch((error) => services.warn(`Stopping a command in ${box}`, error));
  const keepKilling = (): void => {
    killing = setInterval(killOnce, KILL_RETRY_MS);
    killOnce();
  };
  if (signal.aborted) keepKilling();
  else signal.addEventListener("abort", keepKilling);
  try {
    const ran = await readOutput(services.box.follow(box, String(key), watch.closing), secrets, hooks);
    if (ran.ending.end === "not_started") throw new NotStarted();
    return ran;
  } finally {
    clearInterval(killing);
    signal.removeEventListener("abort", keepKilling);
  }
}

/** Follows a command to its result, and starts it again if a restarting sandbox never launched it. */
export async function followOrRestart<T>(
  follow: () => Promise<T>,
  start: () => Promise<T | "launched">,
): Promise<T> {
  for (;;) {
    try {
      return await follow();
    } catch (error) {
      if (!(error instanceof NotStarted)) throw error;
      const result = await start();
      if (result !== "launched") return result;
    }
  }
}

/** Why the command has no result of its own, if it has none. */
export function troubleOf({ ending, tail }: Ran): BoxTrouble | null {
  if (ending.end === "lost") return { end: "lost" };
  if (ending.end === "box_failed") return { end: "box_failed", reason: describeEnding(ending) };
  if (ending.end !== "setup_failed" || ending.on !== "base") return null;
  return { end: "base_red", reason: `${describeEnding(ending)}:\n${tail}` };
}
