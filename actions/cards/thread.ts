import { z } from "zod";
import { limits } from "../../core/contracts/limits.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { entryViewSchema, type ThreadView, threadViewSchema } from "../../core/contracts/thread.ts";
import { readCard } from "../../db/board/cards.ts";
import type { Db } from "../../db/connect.ts";
import { readJob } from "../../db/jobs/journal.ts";
import { readProject } from "../../db/projects/projects.ts";
import { listAttachments } from "../../db/thread/attachments.ts";
import { readThread } from "../../db/thread/entries.ts";
import { addMessages } from "../../db/thread/messages.ts";
import { action, cardFields } from "../action.ts";
import { entryView, prospectOf } from "../views/thread.ts";
import { filesOf, uploadNames, uploadsField } from "./attachments.ts";
import { awaitIssue } from "./polled-board.ts";
import { newCardFields } from "./tickets.ts";

async function standing(db: Db, project: string, id: number) {
  const card = await readCard(db, project, id);
  return { card, job: card.jobId ? await readJob(db, card.jobId) : null };
}

export const threadActions = {
  "card.thread": action({
    summary: "What people and the agent have said about a card, oldest first",
    role: "viewer",
    tool: true,
    input: z.strictObject(cardFields),
    output: threadViewSchema,
    async run(call, { project, card: id }): Promise<ThreadView> {
      const { db } = call;
      await awaitIssue(call, await readProject(db, project), id);
      const { card, job } = await standing(db, project, id);
      const entries = await readThread(db, project, id);
      return {
        entries: entries.map((entry) => entryView(entry, card, job)),
        attachments: await listAttachments(db, project, id),
        prospect: prospectOf(card, job),
      };
    },
  }),

  "card.say": action({
    summary:
      "Write to a card's agent. A running pass gets it at once, and so does every later one. It answers no wait",
    role: "operator",
    tool: true,
    takesFiles: true,
    input: z.strictObject({
      ...cardFields,
      text: z
        .string()
        .trim()
        .max(
          limits.messageUnits,
          `A message has at most ${limits.messageUnits} characters. Attach the rest as a file`,
        )
        .default(""),
      attachments: uploadsField.optional(),
      key: newCardFields.key.describe("Makes it safe to retry: the same key and text again add nothing"),
    }),
    output: entryViewSchema,
    audit: ({ project, card, attachments }) => ({ project, card, ...uploadNames(attachments) }),
    async run(call, { project, card: id, text, key, attachments }) {
      const { db, person } = call;
      const files = await filesOf(attachments);
      if (text === "" && files.length === 0)
        throw new Refusal("invalid", "The message is empty.", "Write something, or attach a file.").at(
          "text",
        );
      await awaitIssue(call, await readProject(db, project), id);
      await readCard(db, project, id);
      const origin = key && `key ${person.login} ${key}`;
      const [added] = await addMessages(db, project, id, [
        { author: person.login, via: "factory", text, origin, files },
      ]);
      const entry = added ?? (await readThread(db, project, id)).findLast((it) => it.origin === origin);
      if (!entry) throw new Error("The message was not stored.");
      const { card, job } = await standing(db, project, id);
      return entryView(entry, card, job);
    },
  }),
};
