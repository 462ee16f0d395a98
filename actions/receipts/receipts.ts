import { z } from "zod";
import { receiptKeys } from "../../adapters/receipt-keys.ts";
import { type Envelope, envelopeSchema } from "../../core/contracts/receipts.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { isoTime, type Occasion } from "../../core/receipts/occasion.ts";
import type { Db } from "../../db/connect.ts";
import { readProject } from "../../db/projects/projects.ts";
import { madeTags } from "../../db/receipts/occasions.ts";
import { readReceipt } from "../../db/receipts/receipts.ts";
import { action, type Call, cardFields, projectField } from "../action.ts";
import { inRepository } from "../tasks.ts";
import { findMerge, findRelease } from "./find.ts";

const wantedSchema = z.strictObject({
  project: projectField,
  card: cardFields.card.optional().describe("For the receipt of its merge"),
  job: z.string().max(100).optional().describe("By default the card's latest job that merged"),
  release: z.string().trim().min(1).max(300).optional().describe("A release's tag, in place of a card"),
});

function occasionOf(
  db: Db,
  { project, card, job, release }: z.infer<typeof wantedSchema>,
): Promise<Occasion> {
  if (card !== undefined && release === undefined) return findMerge(db, project, card, job);
  if (release !== undefined && card === undefined && job === undefined)
    return findRelease(db, project, release);
  throw new Refusal(
    "invalid",
    "A receipt is for either a card's merge or a release.",
    "Give a card's number or a release's tag, and not both.",
  );
}

/** A receipt that may still grow is brought up to date first. Where that fails, its last issue is still true. */
async function receipt(call: Call, wanted: z.infer<typeof wantedSchema>): Promise<Envelope> {
  const { name: project, repo } = await readProject(call.db, wanted.project);
  const occasion = await occasionOf(call.db, wanted);
  const [stored, [key]] = await Promise.all([readReceipt(call.db, occasion), receiptKeys(call)]);
  const isCurrent = stored?.final && stored.envelope.signatures[0]?.keyid === key.name;
  if (stored && (isCurrent || (await call.taskProblem()))) return stored.envelope;
  const waiting = { repo, remedy: "Nothing is lost. Ask again in a moment." };
  await inRepository(call, "receipt", { project, occasion }, waiting).catch((error) => {
    if (!stored) throw error;
  });
  const issued = await readReceipt(call.db, occasion);
  if (issued) return issued.envelope;
  throw new Refusal("not_found", `${project} was removed, and its receipts with it.`, "Restore a backup.");
}

export const receiptActions = {
  receipt: action({
    summary: "The signed receipt of a card's merge or of a release: an in-toto statement in a DSSE envelope",
    role: "viewer",
    input: wantedSchema,
    output: envelopeSchema,
    run: receipt,
  }),

  receipts: action({
    summary: "The releases that the factory has made for a project, newest first. Each has a receipt",
    role: "viewer",
    input: z.strictObject({ project: projectField, limit: z.int().min(1).max(10_000).default(20) }),
    output: z.object({
      releases: z.array(
        z.object({
          tag: z.string(),
          commit: z.string(),
          card: z.int().nullable().describe("Whose question was answered. Null for a project's rollback"),
          rollback: z.boolean(),
          at: z.iso.datetime(),
        }),
      ),
      more: z.boolean(),
    }),
    async run({ db }, { project, limit }) {
      await readProject(db, project);
      // A tag that somebody deleted may have been made again, and then names the later release.
      const tags = [...new Map((await madeTags(db, project)).reverse().map((it) => [it.tag, it])).values()];
      const releases = tags.sort((a, b) => b.at - a.at).slice(0, limit);
      return { releases: releases.map((it) => ({ ...it, at: isoTime(it.at) })), more: tags.length > limit };
    },
  }),
};
