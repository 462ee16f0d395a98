import { z } from "zod";

/** Where a person wrote. `factory` is the panel, the CLI, MCP or the API, and `answer` is the note of an answer. */
const vias = ["factory", "answer", "issue", "pull"] as const;
export type Via = (typeof vias)[number];

/**
 * `message` is from somebody who may instruct, and `quote` from a stranger, before the issue was labelled. `edit` is
 * a change of the ticket. `report`, `question` and `plan` are the agent's, except for a plan that a person has edited.
 */
const entryKinds = ["message", "quote", "edit", "report", "question", "plan"] as const;
export type EntryKind = (typeof entryKinds)[number];

const entryDetailsSchema = z
  .object({
    place: z.string().describe("The file and line that a comment is about"),
    hunk: z.string().describe("The part of the diff that a comment is about"),
    url: z.string().describe("The comment's own page"),
    requestsChanges: z.boolean(),
    settled: z.boolean().describe("People had resolved the comment before the factory read it"),
    replaces: z.int().describe("The entry that holds this comment as it was before it was edited"),
    answers: z.string().describe("The cause of the wait that a note or a reply answered"),
    doubted: z.boolean().describe("The edit may be a stranger's, so no agent gets it unasked"),
    role: z.string().describe("The role of the pass that said it"),
    title: z.string().describe("A report's title, or the new one that an edit gave the ticket"),
    caveats: z.array(z.string()),
    replies: z.array(z.object({ id: z.string().describe("The id of an entry"), text: z.string() })),
    criteria: z.array(z.string()),
    children: z.array(z.object({ title: z.string(), body: z.string() })).describe("A proposed split"),
  })
  .partial();
export type EntryDetails = z.infer<typeof entryDetailsSchema>;

export interface ThreadEntry {
  id: number;
  kind: EntryKind;
  /** Null for the agent, and for an edit whose author is not known. */
  author: string | null;
  via: Via | null;
  /** For an edit, the lines that went and came, marked as in a diff. */
  text: string;
  details: EntryDetails;
  /** What a comment is called where it was written, such as `pull 7 line 31`. */
  origin: string | null;
  /** The job that was running, and the number of the fact that goes with the entry. */
  jobId: string | null;
  seq: number | null;
  /** When the first pass that was given it began, and that pass's role. */
  deliveredAt: Date | null;
  deliveredTo: string | null;
  createdAt: Date;
}

/** Whether agents get it as the word of the team, or as a quotation. */
export const isFromPeople = ({ kind, details }: ThreadEntry): boolean =>
  kind === "message" || kind === "quote" || (kind === "edit" && !details.doubted);

/** What no pass that writes has dealt with yet in this job. */
export const isNewTo = (job: { id: string; thread: { settledAt: number } }, entry: ThreadEntry): boolean =>
  entry.jobId === job.id && (entry.seq ?? 0) > job.thread.settledAt;

export const attachmentViewSchema = z.object({
  id: z.int(),
  name: z.string(),
  mime: z.string(),
  bytes: z.int(),
  entry: z.int().nullable().describe("The message that brought it, or null for the ticket"),
  problem: z.string().nullable().describe("Why its content was not kept"),
});
export type AttachmentView = z.infer<typeof attachmentViewSchema>;

export const entryViewSchema = entryDetailsSchema.extend({
  id: z.int(),
  kind: z.enum(entryKinds),
  author: z.string().nullable().describe("Null for the agent"),
  via: z.enum(vias).nullable(),
  text: z.string(),
  at: z.iso.datetime(),
  job: z.string().nullable(),
  deliveredAt: z.iso.datetime().nullable().describe("When the first pass got it"),
  deliveredTo: z.string().nullable().describe("That pass's role"),
  pending: z.string().nullable().describe("Why no agent has read it yet, and what will become of it"),
});
export type EntryView = z.infer<typeof entryViewSchema>;

export const threadViewSchema = z.object({
  entries: z.array(entryViewSchema).describe("Oldest first"),
  attachments: z.array(attachmentViewSchema),
  prospect: z.string().describe("What would become of a message that is written now"),
});
export type ThreadView = z.infer<typeof threadViewSchema>;

/** A file as an action takes it. */
export const uploadSchema = z.strictObject({ name: z.string().min(1).max(255), data: z.base64() });
export type Upload = z.infer<typeof uploadSchema>;

/** A file on its way into a card. */
export interface NewAttachment {
  /** Safe as a file's name. It gets a number if the card has another of that name. */
  name: string;
  mime: string;
  data: Uint8Array;
  /** Tells it from any other file: the address that it was fetched from, or an upload's hash. */
  source: string;
}
