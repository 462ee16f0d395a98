import { z } from "zod";
import { isPinned, reversalOf } from "../../core/contracts/jobs/job.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { cardDetailSchema, cardViewSchema } from "../../core/contracts/views.ts";
import { revertCard } from "../../core/policy/releases/reverts.ts";
import { readCard } from "../../db/board/cards.ts";
import { createCard } from "../../db/board/creation.ts";
import { pinnedTicket } from "../../db/jobs/jobs.ts";
import { record } from "../../db/jobs/journal.ts";
import { jobsOfCard } from "../../db/jobs/lists.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, cardFields, projectField, whole } from "../action.ts";
import { boardView, cardView } from "../views/card.ts";
import { cardDetail } from "../views/detail.ts";
import { archivedField } from "./board.ts";
import { importActions } from "./import.ts";
import { moveActions } from "./moves.ts";
import { pageActions } from "./pages.ts";
import { awaitIssue, refuseUnreadBoard } from "./polled-board.ts";
import { ticketActions } from "./tickets.ts";

export const cardActions = {
  ...ticketActions,
  ...importActions,
  ...moveActions,
  ...pageActions,

  "card.stop": action({
    summary: "Stop a card's job. Its work so far is kept",
    role: "operator",
    tool: true,
    input: z.strictObject({
      ...cardFields,
      job: z.string().max(40).optional().describe("The job that was seen. No other is stopped"),
    }),
    output: cardViewSchema,
    audit: whole,
    async run({ db, person }, { project: name, card, job: seen }) {
      const project = await readProject(db, name);
      const { jobId } = await readCard(db, name, card);
      if (jobId && seen !== undefined && seen !== jobId)
        throw new Refusal(
          "conflict",
          `The job of card ${card} is now ${jobId}, not ${seen}. Nothing was stopped.`,
          `Look at it first: beeverforge card show ${name} ${card}`,
        );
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
    async run(call, { project: name, card }) {
      const { db, portsOf, person } = call;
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
      const revert = { ...revertCard(job, title, reversalOf(job)), owner: person.login };
      return cardView(db, project, await createCard(call, name, tracker, revert));
    },
  }),

  "card.list": action({
    summary: "A project's cards, in board order",
    role: "viewer",
    tool: true,
    input: z.strictObject({ project: projectField, archived: archivedField }),
    output: z.array(cardViewSchema),
    async run(call, { project: name, archived }) {
      const project = await readProject(call.db, name);
      const cards = await boardView(call.db, project);
      if (cards.length === 0) await refuseUnreadBoard(call, project);
      return cards.filter((card) => card.archived === archived);
    },
  }),

  "card.show": action({
    summary: "A card with its ticket, and its job's steps and evidence",
    role: "viewer",
    tool: true,
    input: z.strictObject(cardFields),
    output: cardDetailSchema,
    async run(call, { project: name, card }) {
      const { db, dashboardUrl } = call;
      const project = await readProject(db, name);
      await awaitIssue(call, project, card);
      return cardDetail(db, project, card, dashboardUrl);
    },
  }),
};
