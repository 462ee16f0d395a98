import { z } from "zod";
import { columns } from "../core/contracts/card.ts";
import { isPinned, reversalOf } from "../core/contracts/job.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { cardDetailSchema, cardViewSchema } from "../core/contracts/views.ts";
import { revertCard } from "../core/policy/reverts.ts";
import { jobsOfCard } from "../db/board.ts";
import { moveCard, readCard } from "../db/cards.ts";
import { pinnedTicket } from "../db/jobs.ts";
import { record } from "../db/journal.ts";
import { readProject } from "../db/projects.ts";
import { action, cardFields, projectField, whole } from "./action.ts";
import { awaitIssue, refuseUnreadBoard } from "./hosted-board.ts";
import { boardView, cardView } from "./views/card.ts";
import { cardDetail } from "./views/detail.ts";

export const titleField = z
  .string()
  .overwrite((title) => title.replace(/\s+/g, " ").trim())
  .min(1, "A card needs a title")
  .max(300, "A title has at most 300 characters. Put the rest in the body");

export const cardActions = {
  "card.create": action({
    summary: "Create a card, in Backlog or in To do",
    role: "operator",
    tool: true,
    input: z.strictObject({
      project: projectField,
      title: titleField,
      body: z.string().default(""),
      todo: z.boolean().default(false),
      key: z
        .string()
        .regex(/^[\w-]{1,100}$/, "Use up to 100 letters, digits, - and _")
        .optional()
        .describe(
          "For programs. The same key again gives the same card, and on a forge its text notifies nobody",
        ),
    }),
    output: cardViewSchema,
    audit: ({ body: _, ...rest }) => rest,
    async run({ db, portsOf }, { project: name, title, body, todo, key }) {
      const { project, tracker } = portsOf(await readProject(db, name));
      const card = { title, body, key: key && `${name}:key:${key}` };
      return cardView(db, project, await tracker.create({ ...card, column: todo ? "todo" : "backlog" }));
    },
  }),

  "card.edit": action({
    summary: "Change a ticket. A job that has started sees it at its next resume",
    role: "operator",
    tool: true,
    input: z.strictObject({ ...cardFields, title: titleField.optional(), body: z.string().optional() }),
    output: cardViewSchema,
    audit: ({ body: _, ...rest }) => rest,
    async run({ db, portsOf }, { project: name, card, title, body }) {
      const { project, tracker } = portsOf(await readProject(db, name));
      const before = await tracker.read(card);
      await tracker.rewrite(card, { title: title ?? before.title, body: body ?? before.body });
      return cardView(db, project, card);
    },
  }),

  "card.move": action({
    summary: "Move a card within or between Backlog and To do: to the bottom, to the top, or before another",
    role: "operator",
    tool: true,
    input: z.strictObject({
      ...cardFields,
      column: z.enum(columns),
      top: z.boolean().default(false),
      before: cardFields.card.optional().describe("The card that it goes just above. This wins over top"),
    }),
    output: cardViewSchema,
    audit: whole,
    async run({ db }, { project: name, card, column, top, before }) {
      const project = await readProject(db, name);
      await moveCard(db, name, card, column, top, before);
      return cardView(db, project, card);
    },
  }),

  "card.stop": action({
    summary: "Stop a card's job. Its work so far is kept",
    role: "operator",
    tool: true,
    input: z.strictObject(cardFields),
    output: cardViewSchema,
    audit: whole,
    async run({ db, person }, { project: name, card }) {
      const project = await readProject(db, name);
      const { jobId } = await readCard(db, name, card);
      const stopped =
        jobId &&
        (await record(db, jobId, (job) => (job.ending ? null : { type: "stopped", person: person.login })));
      if (stopped) return cardView(db, project, card);
      throw new Refusal(
        "conflict",
        `Card ${card} has no job to stop.`,
        `To keep it from starting, run: beeverforge card move ${name} ${card} backlog`,
      );
    },
  }),

  "card.revert": action({
    summary: "Create a card, at the top of To do, that undoes a merged one",
    role: "operator",
    input: z.strictObject(cardFields),
    output: cardViewSchema,
    audit: whole,
    async run({ db, portsOf }, { project: name, card }) {
      const { project, tracker } = portsOf(await readProject(db, name));
      await readCard(db, name, card);
      const job = (await jobsOfCard(db, name, card)).filter(isPinned).find(({ merged }) => merged);
      if (!job)
        throw new Refusal(
          "conflict",
          `The factory has merged nothing for card ${card}.`,
          "There is nothing to revert.",
        );
      // The issue may have been retitled since, by anybody.
      const { title } = await pinnedTicket(db, job.id);
      return cardView(db, project, await tracker.create(revertCard(job.id, title, reversalOf(job))));
    },
  }),

  "card.list": action({
    summary: "A project's cards, in board order",
    role: "viewer",
    tool: true,
    input: z.strictObject({ project: projectField }),
    output: z.array(cardViewSchema),
    async run({ db }, { project }) {
      const cards = await boardView(db, await readProject(db, project));
      if (cards.length === 0) await refuseUnreadBoard(db, project);
      return cards;
    },
  }),

  "card.show": action({
    summary: "A card with its ticket, and its job's steps and evidence",
    role: "viewer",
    tool: true,
    input: z.strictObject(cardFields),
    output: cardDetailSchema,
    async run({ db, dashboardUrl }, { project: name, card }) {
      const project = await readProject(db, name);
      await awaitIssue(db, project, card);
      return cardDetail(db, project, card, dashboardUrl);
    },
  }),
};
