import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { EffectOf } from "../../core/contracts/jobs/effect.ts";
import type { PassPlan } from "../../core/contracts/jobs/pass.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { PassReader, Session } from "../../core/ports/harness.ts";
import type { SavedSession } from "../../core/ports/session-store.ts";
import { saveArtifact } from "../../db/jobs/artifacts.ts";
import type { Context } from "../effects/handler.ts";
import { repeating } from "./repeating.ts";
import { isReadOnly } from "./work.ts";

const FIRST_CHECKPOINT_MS = 10_000;
const CHECKPOINT_MS = 60_000;

export const digest = (value: unknown): string =>
  createHash("sha256").update(JSON.stringify(value)).digest("hex");

/** What a reader has seen of one commit says nothing of another, while a writer goes on from its own work. */
export const taskDigest = ({ agents, project }: Context, { task, commit }: EffectOf<"pass">): string =>
  digest([task, agents[task.role].settings, project.box, isReadOnly(task) && commit]);

/** The conversation that this pass goes on with, if an interrupted one left any. */
export async function sessionToResume(
  context: Context,
  effect: EffectOf<"pass">,
): Promise<SavedSession | null> {
  const saved = await context.sessionStore.load(context.job.id);
  if (saved?.task !== taskDigest(context, effect) || saved.box === effect.box) return null;
  // It may still hold the place that the new box takes.
  await context.box.remove(saved.box);
  return saved;
}

export function resumingPrompt(saved: SavedSession, prompt: string): string {
  const goOn =
    "You were interrupted. Check what the workspace holds, go on from there, and end as you were asked to.";
  return saved.prompt === digest(prompt) ? goOn : `${goOn} The task now reads:\n\n${prompt}`;
}

/** If the box is gone, or the conversation too large, what was saved before stays. */
export async function saveSession(
  { box, job, sessionStore }: Context,
  effect: EffectOf<"pass">,
  { task, prompt, place }: PassPlan,
  session: Session | undefined,
): Promise<void> {
  // Half-resolved conflicts are not kept, so neither is the talk about them.
  if (!session || !box.packHome || effect.task.role === "conflict") return;
  const files = await box.packHome(effect.box, session.paths).catch((error) => {
    if (!(error instanceof Refusal) || error.code === "unavailable") throw error;
    return null;
  });
  const kept = files ? null : await sessionStore.load(job.id);
  if (files) await sessionStore.save(job.id, { task, prompt, place, session, files, box: effect.box });
  else if (kept?.place === place) await sessionStore.save(job.id, { ...kept, box: effect.box });
}

/**
 * Saves a running pass's work and conversation now and then, in case its box is lost. `lines` counts its
 * output, so that an idle pass is not saved again. Gives the function that ends it.
 */
export function keepCheckpoints(
  context: Context,
  effect: EffectOf<"pass">,
  plan: PassPlan,
  reader: PassReader,
  lines: () => number,
): () => Promise<void> {
  const { db, box, job, open } = context;
  let waitMs = FIRST_CHECKPOINT_MS;
  let savedAt = 0;
  let hasSaved = false;
  const step = async (signal: AbortSignal): Promise<undefined> => {
    await sleep(waitMs, null, { signal });
    const now = lines();
    if (now === savedAt) return;
    waitMs = CHECKPOINT_MS;
    // The conversation first, so that it never tells of work that the saved workspace lacks.
    const { session, turns } = reader.report(null);
    if (turns) await saveSession(context, effect, plan, session);
    const work = isReadOnly(effect.task) ? null : await box.collect(effect.box);
    // An empty one replaces the checkpoint of work that the agent has since undone.
    if (work || hasSaved) await saveArtifact(db, job.id, `checkpoint:${open.key}`, work ?? new Uint8Array());
    hasSaved = work !== null;
    savedAt = now;
  };
  // Files change under git's hands here, so a try may well fail.
  return repeating(step, (error) => error instanceof Refusal || context.warn(`Saving job ${job.id}`, error));
}
