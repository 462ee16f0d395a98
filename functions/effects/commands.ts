import type { BoxSpec, Command } from "../../core/contracts/boxes/box.ts";
import type { OpenEffect } from "../../core/contracts/jobs/job.ts";
import { recordBlockedHosts } from "../../db/jobs/blocked-hosts.ts";
import { appendLog, clearLog, storedUnits } from "../../db/jobs/logs.ts";
import { launchCommand, NotStarted, readCommand, type Watch } from "../boxes/command.ts";
import { LogWriter } from "../boxes/log-writer.ts";
import type { Ran } from "../boxes/output.ts";
import { restoreWork } from "./commits.ts";
import type { EffectContext } from "./handler.ts";

/** A `parallel` gate may be started by an earlier effect than its own. It is alone in its box, so any fixed key will do. */
export const OWN_BOX_KEY = 0;

const commandKey = ({ key, effect }: OpenEffect): number =>
  effect.kind === "gate" && effect.gate.ownBox ? OWN_BOX_KEY : key;

export const keyOf = ({ open }: EffectContext): string => String(commandKey(open));

export async function startCommand(
  context: EffectContext,
  spec: BoxSpec,
  command: Command,
): Promise<"launched"> {
  await restoreWork(context, spec.commit);
  return launchCommand(context, spec, command, "gate");
}

/** Follows the open effect's command, and stores the part of its log that is not stored yet. */
export async function followCommand(
  context: EffectContext,
  box: string,
  watch: Watch,
  hooks: Parameters<typeof readCommand>[3] = {},
): Promise<Ran> {
  const { db, job, open } = context;
  const log = new LogWriter(
    (pieces) => appendLog(db, job, { key: open.key, name: open.effect.name }, pieces),
    await storedUnits(db, job.id, open.key),
  );
  try {
    const ran = await readCommand(context, { box, key: commandKey(open) }, watch, {
      ...hooks,
      line: (stream, line, tag) => log.add(stream, line, tag),
      chunk: () => log.keepUp(),
    });
    await log.finish();
    if (context.project.network !== "open")
      await recordBlockedHosts(db, job.id, (await context.box.traffic?.(box))?.blocked ?? []);
    return ran;
  } catch (error) {
    await log.flush();
    if (error instanceof NotStarted) await clearLog(db, job.id, open.key);
    throw error;
  }
}
