import { z } from "zod";
import { estimatedField } from "../../core/contracts/views.ts";
import { jobStates, readVitals } from "../../db/overview/vitals.ts";
import { today } from "../../db/passes/spending.ts";
import { action, nothing } from "../action.ts";

const project = z.string();

export const vitalActions = {
  vitals: action({
    summary: "Counts for monitoring. GET /metrics has the same for Prometheus",
    role: "viewer",
    input: nothing,
    output: z.object({
      ready: z.boolean(),
      live: z.array(
        z.object({
          project,
          state: z.enum(jobStates),
          cause: z.string().nullable(),
          jobs: z.int(),
          slots: z.int(),
          overdue: z.int(),
          oldestSeconds: z.number(),
        }),
      ),
      ended: z.array(z.object({ project, outcome: z.string(), jobs: z.int() })),
      board: z.array(z.object({ project, column: z.string(), cards: z.int() })),
      undelivered: z.int(),
      spentUsd: z.number(),
      estimated: estimatedField,
      capUsd: z.number().nullable(),
    }),
    async run({ db, workerProblem }) {
      const [vitals, day, problem] = await Promise.all([readVitals(db), today(db), workerProblem()]);
      return { ...vitals, ...day, ready: problem === null };
    },
  }),
};
