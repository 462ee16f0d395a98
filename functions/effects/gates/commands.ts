import { sourceOf } from "../../../adapters/git/bundles.ts";
import type { BoxSpec, Command } from "../../../core/contracts/boxes/box.ts";
import type { BoxTrouble } from "../../../core/contracts/jobs/effect.ts";
import { recordBlockedHosts } from "../../../db/jobs/blocked-hosts.ts";
import { appendLog, clearLog, storedUnits } from "../../../db/jobs/logs.ts";
import { describeEnding, withCredentials } from "../../box-spec.ts";
import { LogWriter } from "../../log-writer.ts";
import { type OutputHooks, type Ran, readOutput } from "../../output.ts";
import type { PassContext } from "../../passes/terms.ts";
import { withFreshBuild } from "../../setup-builds.ts";
import { type Context, knownSecrets, type Watch } from "../handler.ts";
import { restoreWork } from "../work.ts";

const KILL_RETRY_MS = 2000;

export const keyOf = ({ open }: PassContext): string => String(open.key);

export async function startCommand(context: Context, spec: BoxSpec, command: Command): Promise<"launched"> {
  await restoreWork(context, spec.commit);
  const { vault, project, open } = context;
  const complete = await withCredentials(
    vault,
    project,
    command,
    open.effect.kind === "pass" ? "agent" : "gate",
  );
  await context.box.start(await withFreshBuild(context, spec), complete, sourceOf(context.mirror));
  return "launched";
}

/** The sandbox restarted before it launched the command, which is therefore safe to start again. */
export class NotStarted extends Error {}

/** Kills the command, until that works, once any of the signals aborts. Gives the function that stops watching. */
export function killOn(context: PassContext, boxId: string, signals: AbortSignal[]): () => void {
  let retry: NodeJS.Timeout | undefined;
  const killOnce = (): Promise<void> =>
    context.box
      .kill(boxId, keyOf(context))
      .catch((error) => context.warn(`Stopping a command of ${context.job.id}`, error));
  const kill = (): void => {
    retry ??= setInterval(killOnce, KILL_RETRY_MS);
    killOnce();
  };
  for (const signal of signals) signal.addEventListener("abort", kill);
  if (signals.some(({ aborted }) => aborted)) kill();
  return () => {
    clearInterval(retry);
    for (const signal of signals) signal.removeEventListener("abort", kill);
  };
}

/**
 * Follows the open effect's command from its first byte, and stores the part of its log that is not stored
 * yet. It kills the command when `kill` says so or the job is ending.
 */
export async function followCommand(
  context: Context,
  boxId: string,
  watch: Watch,
  options: Pick<OutputHooks, "stdout" | "entries" | "stderr"> & { kill?: AbortSignal } = {},
): Promise<Ran> {
  const { db, box, job, open } = context;
  const effect = { key: open.key, name: open.effect.name };
  const log = new LogWriter(
    (pieces) => appendLog(db, job, effect, pieces),
    await storedUnits(db, job.id, open.key),
  );
  const secrets = await knownSecrets(context);

  const spare = killOn(context, boxId, [watch.ending, ...(options.kill ? [options.kill] : [])]);

  try {
    const ran = await readOutput(box.follow(boxId, keyOf(context), watch.closing), secrets, {
      stdout: options.stdout,
      entries: options.entries,
      stderr: options.stderr,
      line: (stream, line, tag) => log.add(stream, line, tag),
      chunk: () => log.keepUp(),
    });
    await log.finish();
    if (context.project.network !== "open")
      await recordBlockedHosts(db, job.id, (await box.traffic?.(boxId))?.blocked ?? []);
    if (ran.ending.end !== "not_started") return ran;
    await clearLog(db, job.id, open.key);
    throw new NotStarted();
  } finally {
    spare();
    await log.flush();
  }
}

/** Why the command has no result of its own, if it has none. */
export function troubleOf({ ending, tail }: Ran): BoxTrouble | null {
  if (ending.end === "lost") return { end: "lost" };
  if (ending.end === "box_failed") return { end: "box_failed", reason: describeEnding(ending) };
  if (ending.end !== "setup_failed" || ending.on !== "base") return null;
  return { end: "base_red", reason: `${describeEnding(ending)}:\n${tail}` };
}
