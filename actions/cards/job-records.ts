import { buffer } from "node:stream/consumers";
import { z } from "zod";
import { artifactRunViewSchema } from "../../core/contracts/artifacts.ts";
import { type Job, unmergedWork } from "../../core/contracts/jobs/job.ts";
import { logEntrySchema, logPartSchema } from "../../core/contracts/jobs/log.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { logChunkSchema } from "../../core/contracts/views.ts";
import { workPath } from "../../core/formats/links.ts";
import { readCard } from "../../db/board/cards.ts";
import type { Db } from "../../db/connect.ts";
import { viewArtifactRuns } from "../../db/jobs/artifact-runs.ts";
import { openBundle, readArtifact } from "../../db/jobs/artifacts.ts";
import { readJournal } from "../../db/jobs/journal.ts";
import { jobsOfCard } from "../../db/jobs/lists.ts";
import { listLogParts, readLogPart } from "../../db/jobs/log-parts.ts";
import { readLog } from "../../db/jobs/logs.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, cardFields } from "../action.ts";

const ofJob = z.strictObject({
  ...cardFields,
  job: z.string().optional().describe("By default the card's current job"),
});

/** Nothing in a bundle can be redacted, so a viewer may not read one. */
export const WORK_ROLE = "operator";

const stepField = z.int32().optional().describe("Only this step");
const chunkId = z.int().min(0);

async function chosenJob(db: Db, { project, card, job }: z.infer<typeof ofJob>): Promise<Job | null> {
  await readProject(db, project);
  const id = job ?? (await readCard(db, project, card)).jobId;
  const found = (await jobsOfCard(db, project, card)).find((it) => it.id === id);
  if (found || job === undefined) return found ?? null;
  throw new Refusal(
    "not_found",
    `Card ${card} has had no job ${job}.`,
    `See its jobs with: beeverforge card show ${project} ${card}`,
  );
}

export const jobRecordActions = {
  "card.logs": action({
    summary: "A page of a job's log. Ask again after the last chunk's id for the next",
    role: "viewer",
    tool: true,
    input: ofJob.extend({
      after: z.int().min(0).default(0),
      key: stepField,
    }),
    output: z.object({ chunks: z.array(logChunkSchema), more: z.boolean() }),
    async run({ db }, input) {
      const job = await chosenJob(db, input);
      return job ? readLog(db, job.id, input.after, input.key) : { chunks: [], more: false };
    },
  }),

  "card.log-parts": action({
    summary: "Where a job's log divides into parts of about 64 KB, for reading it from any place",
    role: "viewer",
    input: ofJob.extend({ key: stepField, from: chunkId.default(0).describe("The chunk to start at") }),
    output: z.object({ parts: z.array(logPartSchema) }),
    async run({ db }, input) {
      const job = await chosenJob(db, input);
      return { parts: job ? await listLogParts(db, { ...input, jobId: job.id }) : [] };
    },
  }),

  "card.log-part": action({
    summary: "One part of a job's log, with the agent's messages, tool calls and results told apart",
    role: "viewer",
    input: ofJob.extend({ key: stepField, from: chunkId, to: chunkId }),
    output: z.object({ entries: z.array(logEntrySchema) }),
    async run({ db }, input) {
      const job = await chosenJob(db, input);
      return { entries: job ? await readLogPart(db, { ...input, jobId: job.id }, input.to) : [] };
    },
  }),

  "card.prompt": action({
    summary: "Exactly what the agent of one pass was told, without secrets",
    role: "viewer",
    tool: true,
    input: ofJob.extend({ key: z.int32().describe("The pass's step") }),
    output: z.object({ prompt: z.string() }),
    async run({ db }, input) {
      const job = await chosenJob(db, input);
      const prompt = job && (await readArtifact(db, job.id, `prompt:${input.key}`));
      if (prompt) return { prompt: prompt.toString() };
      throw new Refusal(
        "not_found",
        `Step ${input.key} has no prompt. Only passes have one, for as long as their logs are kept.`,
        `See the steps with: beeverforge card show ${input.project} ${input.card}`,
      );
    },
  }),

  "card.diff": action({
    summary: "A job's change as a unified diff, as it last went to the gates or as a pass has left it since",
    role: "viewer",
    tool: true,
    input: ofJob,
    output: z.object({ commit: z.string().nullable(), diff: z.string() }),
    async run({ db }, input) {
      const job = await chosenJob(db, input);
      const newer = job && !job.merged && (await readArtifact(db, job.id, "work-diff"))?.toString();
      if (newer) {
        const end = newer.indexOf("\n");
        return { commit: newer.slice(0, end), diff: newer.slice(end + 1) };
      }
      const diff = job && (await readArtifact(db, job.id, "diff"));
      return { commit: job?.change.inspected?.commit ?? null, diff: diff?.toString() ?? "" };
    },
  }),

  "card.artifacts": action({
    summary: "The files that each run of a job's gates has left, oldest run first, and what was left out",
    role: "viewer",
    tool: true,
    input: ofJob.extend({ key: stepField }),
    output: z.object({ runs: z.array(artifactRunViewSchema) }),
    async run({ db, person }, input) {
      const job = await chosenJob(db, input);
      const runs = job ? await viewArtifactRuns(db, job.id, person.role) : [];
      return { runs: runs.filter(({ key }) => key === (input.key ?? key)) };
    },
  }),

  "card.journal": action({
    summary: "Every fact of a job",
    role: "viewer",
    input: ofJob,
    output: z.array(z.looseObject({ seq: z.int(), at: z.iso.datetime(), type: z.string() })),
    async run({ db }, input) {
      const job = await chosenJob(db, input);
      const journal = job ? await readJournal(db, job.id) : [];
      return journal.map(({ seq, fact }) => ({ seq, ...fact, at: new Date(fact.at).toISOString() }));
    },
  }),

  "card.work": action({
    summary: "A job's unmerged commits as a git bundle",
    role: WORK_ROLE,
    input: ofJob.extend({
      inline: z
        .boolean()
        .default(true)
        .describe("With false, `bundle` is empty. Large work is better read from `url`"),
    }),
    output: z.object({
      branch: z.string(),
      commit: z.string(),
      bundle: z.string().describe("In base64"),
      url: z.string().describe("A GET of this path streams the bundle"),
    }),
    async run({ db }, input) {
      const job = await chosenJob(db, input);
      const commit = job && unmergedWork(job);
      const bundle = job && commit && (await openBundle(db, job.id, `work:${commit}`));
      if (job && commit && bundle)
        return {
          branch: job.branch,
          commit,
          bundle: input.inline ? (await buffer(bundle)).toString("base64") : "",
          url: workPath(job.id, commit),
        };
      throw job?.merged
        ? new Refusal("not_found", `Card ${input.card} is merged.`, `Its work is on ${job.baseBranch}.`)
        : new Refusal(
            "not_found",
            `Card ${input.card} has no work to download.`,
            "There is some once a pass has changed a file.",
          );
    },
  }),
};
