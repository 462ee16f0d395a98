import { z } from "zod";
import { Refusal } from "../../core/contracts/refusal.ts";
import { priceSchema, tokensSchema } from "../../core/contracts/spending/gateway.ts";
import { estimatedField } from "../../core/contracts/views.ts";
import { metricGroups } from "../../core/ports/metrics-sink.ts";
import { ownPrices, removePrice, setDailyCap, setPrice, today } from "../../db/passes/spending.ts";
import { action, nothing, projectField, whole } from "../action.ts";

const model = z.string().regex(/^[\x20-\x7e]{1,200}$/, "Give the model's name as the agent sends it");
const day = z.iso
  .date("Give a day, such as 2026-01-31")
  .refine((it) => it >= "1970", "Give a day since 1970");
const daySchema = z.object({
  capUsd: z.number().nullable(),
  spentUsd: z.number(),
  estimated: estimatedField,
});
const pricesSchema = z.record(z.string(), priceSchema);

export const spendingActions = {
  "spending.today": action({
    summary: "The daily cap, and what has been spent today (UTC)",
    role: "viewer",
    tool: true,
    input: nothing,
    output: daySchema,
    run: ({ db }) => today(db),
  }),

  "spending.cap": action({
    summary: "Set the installation's daily cap in US dollars, or null for none",
    role: "admin",
    input: z.strictObject({
      usd: z.number().min(0).nullable(),
      was: z
        .number()
        .nullable()
        .optional()
        .describe("The cap as it was read. It is refused if that has changed"),
    }),
    output: daySchema,
    audit: whole,
    run: ({ db, locks }, { usd, was }) =>
      locks.hold("daily cap", async () => {
        const { capUsd } = await today(db);
        if (was !== undefined && capUsd !== was && capUsd !== usd)
          throw new Refusal(
            "conflict",
            "Somebody has changed the daily cap meanwhile, so it was not saved.",
            "Look at what is set now, and send it again if you still mean it.",
            { fields: [{ path: "usd", message: "It has been changed meanwhile." }] },
          );
        await setDailyCap(db, usd);
        return today(db);
      }),
  }),

  metrics: action({
    summary: "Passes, tokens, cost and time, added up by day, project, card, role, harness or model",
    role: "viewer",
    input: z.strictObject({
      by: z.array(z.enum(metricGroups)).min(1).default(["day", "project", "model"]),
      project: projectField.optional(),
      from: day.optional(),
      to: day.optional(),
    }),
    output: z.array(
      z.object({
        group: z.partialRecord(z.enum(metricGroups), z.string().nullable()),
        passes: z.int(),
        tokens: tokensSchema,
        costUsd: z.number().nullable(),
        knownCostUsd: z.number(),
        estimated: estimatedField,
        seconds: z.number(),
      }),
    ),
    async run({ metricsSink }, query) {
      // A card's number means something only within its project.
      const by = query.by.flatMap((name) => (name === "card" ? (["project", name] as const) : name));
      const totals = await metricsSink.totals({ ...query, by: [...new Set(by)] });
      return totals.map((total) => ({ ...total, estimated: total.estimated ?? false }));
    },
  }),

  "price.set": action({
    summary: "Set a model's price, in US dollars for a million tokens, in place of the list's",
    role: "admin",
    input: priceSchema.extend({ model }),
    output: pricesSchema,
    audit: whole,
    async run({ db }, { model, ...price }) {
      await setPrice(db, model, price);
      return ownPrices(db);
    },
  }),

  "price.list": action({
    summary: "The prices that have been set",
    role: "viewer",
    input: nothing,
    output: pricesSchema,
    run: ({ db }) => ownPrices(db),
  }),

  "price.remove": action({
    summary: "Go back to a model's list price",
    role: "admin",
    input: z.strictObject({ model }),
    output: pricesSchema,
    audit: whole,
    async run({ db }, { model }) {
      if (await removePrice(db, model)) return ownPrices(db);
      throw new Refusal(
        "not_found",
        `No price is set for ${model}.`,
        "See them with: beeverforge price list",
      );
    },
  }),
};
