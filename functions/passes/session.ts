import { setTimeout as sleep } from "node:timers/promises";
import type { PassPlan } from "../../core/contracts/jobs/pass.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { PassReader, Session } from "../../core/ports/harness.ts";
import type { SavedSession } from "../../core/ports/session-store.ts";
import { digest } from "../digest.ts";
import type { ProjectServices } from "../services.ts";
import type { Order, Pass } from "./pass.ts";
import { repeating } from "./repeating.ts";

const FIRST_CHECKPOINT_MS = 10_000;
const CHECKPOINT_MS = 60_000;

/** The conversation that this pass goes on with, if an interrupted one left any. */
export async function sessionToResume(
  { sessionStore, box }: ProjectServices,
  pass: Pass,
): Promise<SavedSession | null> {
  const saved = pass.taskDigest === null ? null : await sessionStore.load(pass.owner.id);
  if (saved?.task !== pass.taskDigest) return null;
  if (saved.box === pass.box) return pass.reusesBox ? saved : null;
  // It may still hold the place that the new box takes.
  await box.remove(saved.box);
  return saved;
}

export async function dropSession(
  { sessionStore }: ProjectServices,
  { owner, taskDigest }: Pass,
): Promise<void> {
  if (taskDigest !== null) await sessionStore.drop(owner.id);
}

export const gistOf = ({ prompt, resuming }: Order): string => digest(resuming?.gist ?? prompt);

export function resumingPrompt(saved: SavedSession, order: Order): string {
  const goOn =
    "You were interrupted. Check what the workspace holds, go on from there, and end as you were asked to.";
  if (saved.prompt !== gistOf(order)) return `${goOn} The task now reads:\n\n${order.prompt}`;
  return [goOn, order.resuming?.news(saved.heard ?? 0)].filter(Boolean).join("\n\n");
}

/**
 * If the box is gone, or the conversation too large, what was saved before stays. A pass that has not `spoken` to its model
 * may have been ended before it stored its prompt, so the next one gives it that news again.
 */
export async function saveSession(
  { box, sessionStore }: ProjectServices,
  pass: Pass,
  { task, place, ...plan }: PassPlan,
  session: Session | undefined,
  spoken = true,
): Promise<void> {
  if (!session || !box.packHome || pass.taskDigest === null) return;
  const files = await box.packHome(pass.box, session.paths).catch((error) => {
    if (!(error instanceof Refusal) || error.code === "unavailable") throw error;
    return null;
  });
  const kept = files && spoken ? null : await sessionStore.load(pass.owner.id);
  const { prompt, heard, images } = kept ?? plan;
  if (files)
    await sessionStore.save(pass.owner.id, {
      task,
      prompt,
      heard,
      images,
      place,
      session,
      files,
      box: pass.box,
    });
  else if (kept?.place === place) await sessionStore.save(pass.owner.id, { ...kept, box: pass.box });
}

/**
 * Saves a running pass's work and conversation now and then, in case its box is lost. `lines` counts its
 * output, so that an idle pass is not saved again. Gives the function that ends it.
 */
export function keepCheckpoints(
  services: ProjectServices,
  pass: Pass,
  plan: PassPlan,
  reader: PassReader,
  lines: () => number,
): () => Promise<void> {
  let waitMs = FIRST_CHECKPOINT_MS;
  let savedAt = 0;

  const step = async (signal: AbortSignal): Promise<undefined> => {
    await sleep(waitMs, null, { signal });
    const now = lines();
    if (now === savedAt) return;
    waitMs = CHECKPOINT_MS;
    // The conversation first, so that it never tells of work that the saved workspace lacks.
    const { session, turns } = reader.report(null);
    if (turns && !pass.interlude) await saveSession(services, pass, plan, session);
    await pass.changes?.checkpoint();
    savedAt = now;
  };
  // Files change under git's hands here, so a try may well fail.
  return repeating(
    step,
    (error) => error instanceof Refusal || services.warn(`Saving the pass in ${pass.box}`, error),
  );
}
