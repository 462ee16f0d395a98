import { z } from "zod";
import { receiptKeys, replaceReceiptKey } from "../adapters/receipt-keys.ts";
import { type Envelope, envelopeSchema } from "../core/contracts/receipts.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { isoTime, type Occasion } from "../core/receipts/occasion.ts";
import { readCard } from "../db/board/cards.ts";
import type { Db } from "../db/connect.ts";
import { jobsOfCard } from "../db/jobs/lists.ts";
import { readProject } from "../db/projects/projects.ts";
import type { StoredKey } from "../db/receipts/keys.ts";
import { madeTags } from "../db/receipts/occasions.ts";
import { readReceipt } from "../db/receipts/receipts.ts";
import { action, type Call, cardFields, projectField, whole } from "./action.ts";
import { inRepository } from "./tasks.ts";

const TAGS_NAMED = 5;

const wantedSchema = z.strictObject({
  project: projectField,
  card: cardFields.card.optional().describe("For the receipt of its merge"),
  job: z.string().max(100).optional().describe("By default the card's latest job that merged"),
  release: z.string().trim().min(1).max(300).optional().describe("A release's tag, in place of a card"),
});

async function mergeOf(db: Db, project: string, card: number, job: string | undefined): Promise<Occasion> {
  await readCard(db, project, card);
  const jobs = await jobsOfCard(db, project, card);
  const found = jobs.find(({ id, merged }) => merged && (job === undefined || id === job));
  if (found) return { merge: found.id };
  throw new Refusal(
    "not_found",
    job === undefined
      ? `Card ${card} has not been merged, so it has no receipt.`
      : `Card ${card} has had no job ${job} that merged.`,
    `See where it stands with: beeverforge card show ${project} ${card}`,
  );
}

async function releaseOf(db: Db, project: string, typed: string): Promise<Occasion> {
  const tags = await madeTags(db, project);
  const found = tags.find(({ tag }) => tag === typed.replace(/^refs\/tags\//, ""));
  if (found) return found.occasion;
  const latest = tags.slice(0, TAGS_NAMED).map(({ tag }) => tag);
  throw new Refusal(
    "not_found",
    `The factory has made no release ${typed} of ${project}. A tag that a person made has no receipt.`,
    latest.length > 0 ? `Its latest releases are ${latest.join(", ")}.` : "Approve a card's release first.",
  );
}

function occasionOf(
  db: Db,
  { project, card, job, release }: z.infer<typeof wantedSchema>,
): Promise<Occasion> {
  if (card !== undefined && release === undefined) return mergeOf(db, project, card, job);
  if (release !== undefined && card === undefined && job === undefined)
    return releaseOf(db, project, release);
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

const keySchema = z.object({
  publicKey: z.string().describe("Ed25519, as PEM"),
  keyId: z.string().describe("The SHA-256 of the key in DER, which a receipt names as its keyid"),
  createdAt: z.iso.datetime(),
});

const keyView = ({ publicKey, name, createdAt }: StoredKey): z.infer<typeof keySchema> => ({
  publicKey,
  keyId: name,
  createdAt: createdAt.toISOString(),
});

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

  "receipt-key": action({
    summary: "The public key that verifies receipts",
    role: "viewer",
    input: z.strictObject({ all: z.boolean().default(false).describe("Also the keys that it has replaced") }),
    output: keySchema.extend({ earlier: z.array(keySchema).optional().describe("With all, newest first") }),
    async run(call, { all }) {
      const [key, ...earlier] = await receiptKeys(call);
      return { ...keyView(key), ...(all && { earlier: earlier.map(keyView) }) };
    },
  }),

  "receipt-key.new": action({
    summary: "Sign receipts with a new key from now on. The old public key stays available",
    role: "admin",
    input: z.strictObject({
      replaces: z
        .string()
        .max(100)
        .optional()
        .describe("A keyId. If that key is replaced already, nothing changes"),
    }),
    output: keySchema,
    audit: whole,
    made: ({ keyId }) => ({ newKey: keyId }),
    async run(call, { replaces }) {
      const keys = await receiptKeys(call);
      if (replaces !== undefined && !keys.some(({ name }) => name === replaces))
        throw new Refusal(
          "not_found",
          `There is no receipt key ${replaces}.`,
          "See the keys with: beeverforge receipt-key --all --json",
        ).at("replaces");
      await replaceReceiptKey(call, replaces ?? keys[0].name);
      return keyView((await receiptKeys(call))[0]);
    },
  }),
};
