import { z } from "zod";

// The format of receipts. docs/receipts.md describes it for other programs, so a field is only ever added.

export const PAYLOAD_TYPE = "application/vnd.in-toto+json";
export const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export const MERGE_RECEIPT = "urn:beeverforge:receipt:merge:v1";
export const RELEASE_RECEIPT = "urn:beeverforge:receipt:release:v1";

/** A DSSE envelope. Its `payload` is an in-toto statement in base64. */
export const envelopeSchema = z.object({
  payload: z.string(),
  payloadType: z.string(),
  signatures: z.array(z.object({ keyid: z.string().nullish(), sig: z.string() })),
});
export type Envelope = z.infer<typeof envelopeSchema>;

const gitId = z.string().regex(/^[0-9a-f]{40}$/);
const sha256 = z.string().regex(/^[0-9a-f]{64}$/);
const time = z.iso.datetime();

/** `usd` is null unless all of the cost is known. */
const costSchema = z.object({ usd: z.number().nullable(), knownUsd: z.number(), estimated: z.boolean() });
export type Cost = z.infer<typeof costSchema>;

const passSchema = z.object({
  job: z.string(),
  role: z.string(),
  agent: z.string().nullable(),
  models: z.array(z.string()),
  /** It was sent through the gateway. Otherwise the model is the one that was set, and the cost is the agent's claim. */
  metered: z.boolean(),
  cost: costSchema,
});
export type PassRecord = z.infer<typeof passSchema>;

const gateSchema = z.object({
  name: z.string(),
  commit: gitId,
  blocking: z.boolean(),
  result: z.enum(["passed", "failed", "missing_program", "setup_failed", "not_run"]),
  flaky: z.boolean(),
  afterMerge: z.boolean(),
  /** It ran ahead of the job's turn to merge, on another commit with the tree of `commit`. */
  ahead: z.literal(true).optional(),
});
export type GateRecord = z.infer<typeof gateSchema>;

const reviewSchema = z.object({
  commit: gitId,
  verdict: z.enum(["approve", "reject"]).nullable(),
  criteria: z.object({ passed: z.int(), failed: z.int() }),
  findings: z.object({ blocker: z.int(), major: z.int(), minor: z.int() }),
});
export type ReviewRecord = z.infer<typeof reviewSchema>;

const answerSchema = z.object({
  person: z.string(),
  option: z.string(),
  cause: z.string().nullable(),
  commit: gitId.nullable(),
  /** False for a reply on the issue. */
  sealed: z.boolean(),
  at: time,
});
export type AnswerRecord = z.infer<typeof answerSchema>;

const sightingSchema = z.object({
  name: z.string(),
  commit: gitId,
  result: z.enum(["running", "healthy", "not_reached", "not_seen"]),
  at: time.nullable(),
});
export type Sighting = z.infer<typeof sightingSchema>;

/** `sha256` is null if the commit has no manifest. */
const manifestSchema = z.object({ commit: gitId, sha256: sha256.nullable() });
export type ManifestHash = z.infer<typeof manifestSchema>;

/** What git said of a merge. It is read once, since the commits of a squashed branch do not last. */
const landedSchema = z.object({
  tree: gitId,
  parents: z.array(gitId),
  gated: z.object({ commit: gitId, base: gitId, tree: gitId.nullable() }).nullable(),
  commits: z.array(gitId),
  /** What people pushed to the job's branch. */
  pushed: z.array(gitId),
  manifest: manifestSchema.nullable(),
  pinnedManifest: manifestSchema.nullable(),
});
export type Landed = z.infer<typeof landedSchema>;

const mergeSchema = z.object({
  card: z.int(),
  job: z.string(),
  ticketSha256: sha256.nullable(),
  reverts: z.object({ card: z.int(), commit: gitId }).nullable(),
  commit: gitId,
  branch: z.string(),
  sideBranch: z.boolean(),
  pullRequest: z.int().nullable(),
  /** A person opened the pull request, and the factory only looked after it. */
  personsPull: z.boolean().optional(),
  at: time,
  mergedBy: z.enum(["factory", "merge_queue", "person"]),
  approvedBy: z.string().nullable(),
  approvedOnForge: z.array(z.string()),
  /** The conditions of an automatic merge that did not hold. Null for a merge by hand. */
  unmetConditions: z.array(z.string()).nullable(),
  changedByPerson: z.boolean(),
  git: landedSchema,
  gates: z.array(gateSchema),
  /** Null if the project has no preview. `failed` did not start, or stopped while its pages were visited. */
  preview: z.object({ commit: gitId, result: z.enum(["started", "failed", "not_run"]) }).nullable(),
  checks: z
    .object({
      commit: gitId,
      state: z.enum(["passed", "pending", "failed", "unreadable"]),
      reported: z.int().nullable(),
      unmet: z.array(z.string()),
      waivedBy: z.string().nullable(),
    })
    .nullable(),
  reviewMode: z.string(),
  review: reviewSchema.nullable(),
  passes: z.array(passSchema),
  cost: costSchema,
  /** The card's earlier jobs whose work this one did not start from. */
  otherJobs: z.array(z.object({ job: z.string(), cost: costSchema })),
  answers: z.array(answerSchema),
});
export type MergeRecord = z.infer<typeof mergeSchema>;

const tagSchema = z.object({ tag: z.string(), commit: gitId });

/** Every commit of a range is in one of the two lists. */
const rangeSchema = z.object({
  cards: z.array(z.object({ card: z.int(), job: z.string(), commits: z.array(gitId) })),
  withoutCard: z.array(gitId),
});
export type CommitRange = z.infer<typeof rangeSchema>;

const common = {
  project: z.string(),
  /** The first commits of the history. They stand for the repository, whose address may hold a secret. */
  roots: z.array(gitId),
  firstIssuedAt: time,
  issuedAt: time,
  /** Nothing more will be added. */
  final: z.boolean(),
  environments: z.array(sightingSchema),
};

const mergeReceiptSchema = z.object({ ...common, merge: mergeSchema });
export type MergeReceipt = z.infer<typeof mergeReceiptSchema>;

const releaseReceiptSchema = z.object({
  ...common,
  release: tagSchema.extend({
    tree: gitId,
    at: time,
    rollback: z.boolean(),
    /** Whose question was answered. Null for a project's rollback. */
    card: z.int().nullable(),
    approvedBy: z.string().nullable(),
    approvedAt: time.nullable(),
  }),
  previous: tagSchema.extend({ byFactory: z.boolean() }).nullable(),
  added: rangeSchema,
  removed: rangeSchema,
  /** What tags by hand have shipped between the factory's last release and `previous`. */
  shippedByHand: rangeSchema.extend({ since: tagSchema }).nullable(),
  merges: z.array(mergeSchema),
  cost: costSchema,
});
export type ReleaseReceipt = z.infer<typeof releaseReceiptSchema>;

const head = {
  _type: z.literal(STATEMENT_TYPE),
  subject: z.tuple([z.object({ name: z.string(), digest: z.object({ gitCommit: gitId }) })]),
};

export const statementSchema = z.discriminatedUnion("predicateType", [
  z.object({ ...head, predicateType: z.literal(MERGE_RECEIPT), predicate: mergeReceiptSchema }),
  z.object({ ...head, predicateType: z.literal(RELEASE_RECEIPT), predicate: releaseReceiptSchema }),
]);
export type Statement = z.infer<typeof statementSchema>;
