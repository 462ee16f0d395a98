import { createHash } from "node:crypto";
import { z } from "zod";
import { mimeOf } from "../../adapters/mime.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import {
  attachmentViewSchema,
  type NewAttachment,
  type Upload,
  uploadSchema,
} from "../../core/contracts/thread.ts";
import { checkRoom, safeName } from "../../core/formats/attachments.ts";
import { readCard } from "../../db/board/cards.ts";
import { readProject } from "../../db/projects/projects.ts";
import { listAttachments, readAttachment, removeAttachment } from "../../db/thread/attachments.ts";
import { attachToTicket } from "../../db/thread/messages.ts";
import { action, type Call, cardFields, whole } from "../action.ts";
import { awaitIssue } from "./polled-board.ts";

export const uploadsField = z
  .array(uploadSchema)
  .describe("Files for the agent, each with its data in base64");

/** What the audit log keeps of them. */
export const uploadNames = (uploads: Upload[] = []): { attachments?: string[] } =>
  uploads.length > 0 ? { attachments: uploads.slice(0, 100).map(({ name }) => safeName(name)) } : {};

/** Refuses files that no card has room for, before any is decoded. */
export function filesOf(uploads: Upload[] = []): Promise<NewAttachment[]> {
  checkRoom(uploads.map(({ name, data }) => ({ name, size: Buffer.byteLength(data, "base64") })));
  return Promise.all(
    uploads.map(async (upload) => {
      const [name, data] = [safeName(upload.name), Buffer.from(upload.data, "base64")];
      const source = `sha256:${createHash("sha256").update(`${name}/`).update(data).digest("hex")}`;
      return { name, data, source, mime: await mimeOf(data) };
    }),
  );
}

async function requireCard(call: Call, project: string, card: number): Promise<void> {
  await awaitIssue(call, await readProject(call.db, project), card);
  await readCard(call.db, project, card);
}

const oneAttachment = z.strictObject({ ...cardFields, id: z.int().positive().describe("From card.thread") });

export const attachmentActions = {
  "card.attach": action({
    summary: "Attach files to a ticket. A running pass gets them at once. The same file again adds nothing",
    role: "operator",
    tool: true,
    takesFiles: true,
    input: z.strictObject({ ...cardFields, attachments: uploadsField.min(1, "Give a file") }),
    output: z.array(attachmentViewSchema),
    audit: ({ attachments, ...rest }) => ({ ...rest, ...uploadNames(attachments) }),
    async run(call, { project, card, attachments }) {
      const files = await filesOf(attachments);
      await requireCard(call, project, card);
      await attachToTicket(call.db, project, card, call.person.login, files);
      return (await listAttachments(call.db, project, card)).filter(
        (it) => it.entry === null && files.some(({ source }) => source === it.source),
      );
    },
  }),

  "card.attachment": action({
    summary: "The content of a card's attachment, in base64",
    role: "viewer",
    tool: true,
    input: oneAttachment,
    output: z.object({ name: z.string(), mime: z.string(), data: z.string() }),
    async run(call, { project, card, id }) {
      await requireCard(call, project, card);
      const { name, mime, data, problem } = await readAttachment(call.db, project, card, id);
      if (!data) throw new Refusal("not_found", `${name} was not kept. ${problem}`, "Attach it to the card.");
      return { name, mime, data: Buffer.from(data).toString("base64") };
    },
  }),

  "card.detach": action({
    summary: "Remove an attachment from a card. Later passes do not get it",
    role: "operator",
    tool: true,
    input: oneAttachment,
    output: z.object({ name: z.string() }),
    audit: whole,
    made: ({ name }) => ({ id: "", attachment: name }),
    async run(call, { project, card, id }) {
      await requireCard(call, project, card);
      return { name: await removeAttachment(call.db, project, card, id, call.person.login) };
    },
  }),
};
