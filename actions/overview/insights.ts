import { z } from "zod";
import { estimatedField } from "../../core/contracts/views.ts";
import { flowByDay, flowOf } from "../../core/policy/board/insights.ts";
import { daysUpTo } from "../../core/policy/spending/allowance.ts";
import { mergesSince } from "../../db/overview/merges.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, projectField } from "../action.ts";

const seconds = z.number().nullable();

const flowSchema = z.object({
  merged: z.int(),
  delivered: z.int().describe("Of those merged: what production runs now"),
  rolledBack: z.int(),
  reverted: z.int(),
  automatic: z.int().describe("Merged with no person involved"),
  approved: z.int().describe("A person did nothing but approve the merge"),
  helped: z
    .int()
    .describe(
      "A person answered another wait, asked for changes, pushed to the branch, or started the card again",
    ),
  unaidedShare: z.number().nullable().describe("The automatic and the approved ones, from 0 to 1"),
  leadMedianSeconds: seconds.describe("From a card's first pickup to its merge"),
  leadP90Seconds: seconds,
});

export const insightActions = {
  insights: action({
    summary: "Spend, lead time and the share of cards merged with no intervention, over the last days (UTC)",
    role: "viewer",
    tool: true,
    input: z.strictObject({ days: z.int().min(1).max(366).default(30), project: projectField.optional() }),
    output: z.object({
      total: flowSchema,
      days: z.array(flowSchema.extend({ day: z.iso.date() })),
      spend: z.array(
        z.object({
          day: z.iso.date(),
          project: z.string(),
          model: z.string().nullable(),
          knownCostUsd: z.number(),
          complete: z.boolean().describe("False if the cost of some pass is unknown"),
          estimated: estimatedField,
        }),
      ),
    }),
    async run({ db, metricsSink }, { days: count, project }) {
      if (project !== undefined) await readProject(db, project);
      const days = daysUpTo(Date.now(), count);
      const [from = ""] = days;
      const [merges, totals] = await Promise.all([
        mergesSince(db, Date.parse(from), project),
        metricsSink.totals({ by: ["day", "project", "model"], project, from }),
      ]);
      return {
        total: flowOf(merges),
        days: flowByDay(merges, days),
        spend: totals.map(({ group, knownCostUsd, costUsd, estimated = false }) => ({
          day: group.day ?? from,
          project: group.project ?? "",
          model: group.model ?? null,
          knownCostUsd,
          complete: costUsd !== null,
          estimated,
        })),
      };
    },
  }),
};
