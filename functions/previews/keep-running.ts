import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../../core/contracts/limits.ts";
import {
  activeStates,
  boxOfPreview,
  isPreviewable,
  type PreviewableJob,
  previewBoxesOf,
  SERVER_KEY,
} from "../../core/contracts/previews.ts";
import { previewOrigin } from "../../core/formats/preview-address.ts";
import { readJob } from "../../db/jobs/journal.ts";
import { findPreview, type StoredPreview, updatePreview } from "../../db/previews/previews.ts";
import { followOrRestart, NotStarted } from "../boxes/command.ts";
import { type Ran, readOutput } from "../boxes/output.ts";
import {
  forProject,
  knownSecrets,
  type ProjectServices,
  problemText,
  type WorkerServices,
} from "../services.ts";
import type { Try, WorkOutcome } from "../work/kind.ts";
import { serversOf, startServer, whyServerEnded } from "./server.ts";

const LOG_EVERY_MS = 250;

type Context = ProjectServices & { job: PreviewableJob };

async function activePreview({ db }: WorkerServices, jobId: string): Promise<StoredPreview | null> {
  const preview = await findPreview(db, { jobId });
  return preview && activeStates.includes(preview.state) ? preview : null;
}

/** Stores the end of the server's log as it grows, and gives how the server ended. */
async function followLog(context: Context, preview: StoredPreview, signal: AbortSignal): Promise<Ran> {
  const { db, box } = context;
  let [log, stored] = ["", preview.log];
  let storing = Promise.resolve();
  function store(): Promise<void> {
    storing = storing.then(async () => {
      if (log === stored) return;
      stored = log = log.slice(-limits.previewLogUnits).toWellFormed();
      await updatePreview(db, preview, { log }).catch((error) =>
        context.warn("Storing a preview's log", error),
      );
    });
    return storing;
  }
  const secrets = await knownSecrets(context);
  const timer = setInterval(store, LOG_EVERY_MS);
  try {
    return await readOutput(box.follow(boxOfPreview(preview), SERVER_KEY, signal), secrets, {
      line(_, line) {
        log += `${line}\n`;
      },
    });
  } finally {
    clearInterval(timer);
    await store();
  }
}

/** Resolves when the preview has answered, and then had no visit for the idle time. */
async function untilIdle(context: Context, preview: StoredPreview, signal: AbortSignal): Promise<void> {
  const { db, box, previews } = context;
  const port = await serversOf(box).answering(boxOfPreview(preview), SERVER_KEY, signal);
  // Without a port the server has ended, and its log tells how.
  if (port === null) return new Promise(() => {});
  // After a restart of the worker it has run all along, and its idle time goes on.
  const isNew = preview.state === "starting";
  await updatePreview(db, preview, { state: "running", port, ...(isNew && { usedAt: new Date() }) });
  for (;;) {
    const usedAt = (await findPreview(db, { id: preview.id }))?.usedAt.getTime() ?? 0;
    const leftMs = usedAt + previews.idleMs - Date.now();
    if (leftMs <= 0) return;
    await sleep(leftMs, null, { signal });
  }
}

function launch(context: Context, preview: StoredPreview): Promise<"launched"> {
  const { url } = context.previews;
  const at = { box: boxOfPreview(preview), key: SERVER_KEY, commit: preview.commit };
  return startServer(context, at, url ? { PREVIEW_URL: previewOrigin(url, preview.id) } : {});
}

/** Follows a launched preview to its end. */
async function serve(context: Context, preview: StoredPreview, interrupted: AbortSignal): Promise<void> {
  const done = new AbortController();
  const signal = AbortSignal.any([interrupted, done.signal]);
  const ran = await Promise.race([
    followLog(context, preview, signal),
    untilIdle(context, preview, signal),
  ]).finally(() => done.abort());
  if (ran?.ending.end === "not_started") throw new NotStarted();
  await updatePreview(
    context.db,
    preview,
    ran
      ? { state: "failed", reason: `The preview is not running: ${whyServerEnded(ran)}` }
      : { state: "stopped", reason: "The preview has stopped, since nobody was using it." },
  );
}

/** Removes the job's preview boxes, except for the one that is wanted. */
async function removeBoxes(services: WorkerServices, work: Try<"preview">, wanted?: string): Promise<void> {
  if (!work.project) return;
  const { box } = await forProject(services, work.project);
  const prefix = previewBoxesOf(work.key);
  for (const id of await box.list(prefix)) if (id.startsWith(prefix) && id !== wanted) await box.remove(id);
}

/** Keeps a job's preview running for as long as it is wanted. The row is renewed when it is stopped or gets a new commit. */
export async function keepRunning(
  services: WorkerServices,
  work: Try<"preview">,
): Promise<WorkOutcome<"preview">> {
  const [preview, job] = [await activePreview(services, work.key), await readJob(services.db, work.key)];
  const isWanted = preview && job && isPreviewable(job);
  await removeBoxes(services, work, isWanted ? boxOfPreview(preview) : undefined);
  if (!isWanted) return {};
  const context = { ...(await forProject(services, job.project)), job };
  try {
    const interrupted = AbortSignal.any([work.closing, work.renewed]);
    await launch(context, preview);
    await followOrRestart(
      () => serve(context, preview, interrupted),
      () => launch(context, preview),
    );
  } catch (error) {
    if (work.renewed.aborted) return { againAt: Date.now() };
    if (!work.closing.aborted) throw error;
    // A server never ends by itself, and there may be no next worker to end it.
    await updatePreview(services.db, preview, {
      state: "stopped",
      reason: "The preview stopped with the factory's worker.",
    });
  }
  await removeBoxes(services, work);
  const ended = await findPreview(services.db, { id: preview.id });
  return { problem: ended?.state === "failed" ? "failed" : null };
}

export async function failPreview(
  services: WorkerServices,
  work: Try<"preview">,
  error: unknown,
): Promise<WorkOutcome<"preview">> {
  const preview = await activePreview(services, work.key);
  const why = await problemText(services, error);
  if (preview)
    await updatePreview(services.db, preview, {
      state: "failed",
      reason: `The preview is not running. ${why}`,
    });
  return { problem: "failed" };
}
