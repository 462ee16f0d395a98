import { z } from "zod";
import { type Check, checkSchema } from "../core/contracts/check.ts";
import { personRoles } from "../core/contracts/people.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { loadManifest } from "../core/formats/manifest.ts";
import { recentAudit } from "../db/audit.ts";
import { readProject } from "../db/projects.ts";
import { addTask } from "../db/tasks.ts";
import { action, type Call, nothing, projectField } from "./action.ts";
import { awaitTask } from "./tasks.ts";

const DOCTOR_PATIENCE_MS = 10_000;

const reportSchema = z.object({
  task: z.int(),
  /** If not, ask `doctor.result` with the task until it is. */
  finished: z.boolean(),
  checks: z.array(checkSchema),
});

async function doctorReport(call: Call, task: number): Promise<z.infer<typeof reportSchema>> {
  const checks = await awaitTask(call, task, DOCTOR_PATIENCE_MS);
  const message = checks ? null : await call.workerProblem();
  if (message === null) return { task, finished: checks !== null, checks: checks ?? [] };
  const down: Check = {
    name: "worker",
    status: "failed",
    message,
    remedy: "See its log, and start it again.",
  };
  return { task, finished: true, checks: [down] };
}

export const installationActions = {
  status: action({
    summary: "Who you are, and why no job can run, if none can",
    role: "viewer",
    input: nothing,
    output: z.object({ login: z.string(), role: z.enum(personRoles), problem: z.string().nullable() }),
    run: async ({ person, workerProblem }) => ({ ...person, problem: await workerProblem() }),
  }),

  adapters: action({
    summary: "Every port and its registered kinds",
    role: "viewer",
    input: nothing,
    output: z.record(z.string(), z.array(z.string())),
    run: async ({ registry }) => registry.kinds(),
  }),

  doctor: action({
    summary:
      "Check the installation and its projects. With a draft manifest, try its setup and gates in a box",
    // A draft runs commands of its own, and a `process` box runs them on the host.
    role: "admin",
    input: z.strictObject({ project: projectField.optional(), manifest: z.string().optional() }),
    output: reportSchema,
    audit: ({ project, manifest }) => ({ project, withDraft: manifest !== undefined }),
    async run(call, { project = null, manifest = null }) {
      if (project !== null) await readProject(call.db, project);
      if (manifest !== null) loadManifest(manifest);
      if (manifest !== null && project === null) {
        throw new Refusal(
          "invalid",
          "A draft manifest is tried on one project.",
          "Name it: beeverforge doctor PROJECT --manifest FILE",
        );
      }
      return doctorReport(call, await addTask(call.db, "doctor", { project, manifest }));
    },
  }),

  "doctor.result": action({
    summary: "Wait a little longer for a doctor that has not finished",
    role: "admin",
    input: z.strictObject({ task: z.int() }),
    output: reportSchema,
    run: (call, { task }) => doctorReport(call, task),
  }),

  "audit.list": action({
    summary: "Who changed what, newest first",
    role: "admin",
    input: z.strictObject({ limit: z.int().min(1).max(1000).default(100) }),
    output: z.array(
      z.object({
        at: z.iso.datetime(),
        person: z.string(),
        action: z.string(),
        input: z.unknown(),
        refusal: z.string().nullable(),
      }),
    ),
    run: async ({ db }, { limit }) =>
      (await recentAudit(db, limit)).map((entry) => ({ ...entry, at: entry.at.toISOString() })),
  }),
};
