import { z } from "zod";
import { isPinned, type Job, type PinnedJob } from "./jobs/job.ts";
import type { Preview } from "./projects/manifest.ts";

const previewStates = ["starting", "running", "stopped", "failed"] as const;
export type PreviewState = (typeof previewStates)[number];

/** In these states a preview holds a box. */
export const activeStates: PreviewState[] = ["starting", "running"];

export const PREVIEW_PREFIX = "preview";

/** The key of the server's command in its box. */
export const SERVER_KEY = "server";

/** How the ids of a job's preview boxes begin. */
export const previewBoxesOf = (jobId: string): string => `${PREVIEW_PREFIX}-${jobId}-`;

export const boxOfPreview = ({ jobId, round }: { jobId: string; round: number }): string =>
  previewBoxesOf(jobId) + round;

export type PreviewableJob = PinnedJob & { pin: { manifest: { preview: Preview } } };

/** Whether the job is under way, has a commit of its own, and has a manifest that says how to run it. */
export const isPreviewable = (job: Job): job is PreviewableJob =>
  isPinned(job) &&
  job.pin.manifest.preview !== undefined &&
  !job.activity.outcome &&
  (job.merged || job.head !== job.base);

export const previewViewSchema = z.object({
  available: z.boolean().describe("Whether the card has a preview to open"),
  state: z.enum(previewStates).nullable().describe("Null until it is opened"),
  commit: z.string().nullable(),
  url: z.string().nullable().describe("Its address, where a person has to be signed in"),
  reason: z.string().nullable().describe("Why it has stopped or failed"),
  log: z.string().describe("The end of what it has printed"),
});
export type PreviewView = z.infer<typeof previewViewSchema>;

export interface PreviewSettings {
  /** With a star for the first label. Null if the installation has no address for previews. */
  url: string | null;
  /** How many may run at once. */
  most: number;
  idleMs: number;
}
