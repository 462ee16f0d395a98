import { z } from "zod";
import type { Job } from "../../core/contracts/jobs/job.ts";
import {
  activeStates,
  isPreviewable,
  type PreviewView,
  previewViewSchema,
} from "../../core/contracts/previews.ts";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { entryLink, NO_PREVIEW_ADDRESS, previewOrigin } from "../../core/formats/preview-address.ts";
import { previewsToStop } from "../../core/policy/boxes/preview-room.ts";
import { readCard } from "../../db/board/cards.ts";
import type { Db } from "../../db/connect.ts";
import { lockLiveJob } from "../../db/jobs/journal.ts";
import { jobsOfCard } from "../../db/jobs/lists.ts";
import { lockUntilCommit } from "../../db/locks.ts";
import {
  activePreviews,
  findPreview,
  noteUse,
  startPreview,
  stopPreview,
} from "../../db/previews/previews.ts";
import { addLink } from "../../db/previews/visits.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, type Call, cardFields, whole } from "../action.ts";

const ofCard = z.strictObject(cardFields);
type OfCard = z.infer<typeof ofCard>;

function nothingToShow(job: Job | null, { project, card }: OfCard): Refusal {
  if (job?.pin && !job.pin.manifest.preview) {
    const warning = job.pin.warnings.find((it) => it.includes("preview has no effect"));
    return new Refusal(
      "conflict",
      `The manifest that card ${card} started with has no preview.${warning ? `\n${warning}` : ""}`,
      `Add this to ${manifestPath} on ${job.baseBranch}:\n\n  preview:\n    command: npm start`,
    );
  }
  return new Refusal(
    "conflict",
    `Card ${card} has nothing to preview: ${job ? "its job has not changed anything yet" : "it has no running job"}.`,
    `See where it stands with: beeverforge card show ${project} ${card}`,
  );
}

async function makeRoom(tx: Db, { previews, person }: Call): Promise<void> {
  const running = await activePreviews(tx);
  const spare = previewsToStop(running, previews.most, person.login, Date.now());
  if (!spare) {
    const names = running.map(({ project, card, openedBy }) => `${project} #${card} (${openedBy})`);
    throw new Refusal(
      "conflict",
      `No more previews can run at once, and people are using all of these: ${names.join(", ")}.`,
      "Stop one on its card, try again in a minute, or raise BEEVERFORGE_MAX_PREVIEWS.",
    );
  }
  for (const preview of spare)
    await stopPreview(tx, preview, "The preview was stopped to make room for another.");
}

function open(call: Call, input: OfCard, pattern: string): Promise<string> {
  return call.db.transaction(async (tx) => {
    await lockUntilCommit(tx, "previews");
    const job = await lockLiveJob(tx, input.project, input.card);
    if (!job || !isPreviewable(job)) throw nothingToShow(job, input);
    const before = await findPreview(tx, { jobId: job.id });
    if (before && activeStates.includes(before.state)) await noteUse(tx, before);
    else {
      await makeRoom(tx, call);
      await startPreview(tx, job, call.person.login);
    }
    const id = (await findPreview(tx, { jobId: job.id }))?.id ?? "";
    return entryLink(previewOrigin(pattern, id), await addLink(tx, id, call.person));
  });
}

async function latestJob({ db }: Call, { project, card }: OfCard): Promise<Job | undefined> {
  await readProject(db, project);
  await readCard(db, project, card);
  return (await jobsOfCard(db, project, card))[0];
}

async function viewOf({ db, previews }: Call, job: Job | undefined): Promise<PreviewView> {
  const preview = job && (await findPreview(db, { jobId: job.id }));
  return {
    available: job !== undefined && isPreviewable(job),
    state: preview?.state ?? null,
    commit: preview?.commit ?? null,
    url: preview && previews.url ? previewOrigin(previews.url, preview.id) : null,
    reason: preview?.reason ?? null,
    log: preview?.log ?? "",
  };
}

export const previewActions = {
  preview: action({
    summary: "Start a card's preview unless it runs, and give a link that lets its holder in once",
    role: "viewer",
    input: ofCard,
    output: z.object({ url: z.string() }),
    audit: whole,
    async run(call, input) {
      await latestJob(call, input);
      const { url } = call.previews;
      if (!url) throw new Refusal("conflict", NO_PREVIEW_ADDRESS.message, NO_PREVIEW_ADDRESS.remedy);
      const problem = await call.taskProblem();
      if (problem)
        throw new Refusal("unavailable", problem, "A preview needs the worker. Try again once it runs.");
      return { url: await open(call, input, url) };
    },
  }),

  "preview.show": action({
    summary: "Whether a card's preview runs, and the end of its log",
    role: "viewer",
    input: ofCard,
    output: previewViewSchema,
    run: async (call, input) => viewOf(call, await latestJob(call, input)),
  }),

  "preview.stop": action({
    summary: "Stop a card's preview, and remove its box",
    role: "viewer",
    input: ofCard,
    output: previewViewSchema,
    audit: whole,
    async run(call, input) {
      const job = await latestJob(call, input);
      const preview = job && (await findPreview(call.db, { jobId: job.id }));
      const reason = `${call.person.login} stopped the preview.`;
      if (preview) await call.db.transaction((tx) => stopPreview(tx, preview, reason));
      return viewOf(call, job);
    },
  }),
};
