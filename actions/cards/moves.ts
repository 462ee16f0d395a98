import { z } from "zod";
import { columns } from "../../core/contracts/card.ts";
import { limits } from "../../core/contracts/limits.ts";
import { type CardView, cardViewSchema } from "../../core/contracts/views.ts";
import { archiveCards, moveCards, restoreCards } from "../../db/board/moves.ts";
import type { Db } from "../../db/connect.ts";
import { readProject } from "../../db/projects/projects.ts";
import { action, type Call, cardFields, projectField, whole } from "../action.ts";
import { boardView, cardView } from "../views/card.ts";

const placeFields = {
  column: z.enum(columns),
  top: z.boolean().default(false),
  before: cardFields.card.optional().describe("The card that it goes just above. This wins over top"),
};

const severalFields = {
  project: projectField,
  cards: z
    .array(cardFields.card)
    .min(1, "Name at least one card")
    .max(limits.cardsAtOnce, `Take at most ${limits.cardsAtOnce} cards at once`)
    .overwrite((ids) => [...new Set(ids)]),
};

const shared = { role: "operator", tool: true, audit: whole } as const;

type Change<Input> = (db: Db, project: string, ids: number[], input: Input) => Promise<void>;

async function toOne<Input extends { project: string; card: number }>(
  { db }: Call,
  input: Input,
  change: Change<Input>,
): Promise<CardView> {
  const project = await readProject(db, input.project);
  await change(db, project.name, [input.card], input);
  return cardView(db, project, input.card);
}

async function toSeveral<Input extends { project: string; cards: number[] }>(
  { db }: Call,
  input: Input,
  change: Change<Input>,
): Promise<CardView[]> {
  const project = await readProject(db, input.project);
  await change(db, project.name, input.cards, input);
  return boardView(db, project, input.cards);
}

export const moveActions = {
  "card.move": action({
    ...shared,
    summary: "Move a card within or between Backlog and To do: to the bottom, to the top, or before another",
    input: z.strictObject({ ...cardFields, ...placeFields }),
    output: cardViewSchema,
    run: (call, input) => toOne(call, input, moveCards),
  }),

  "card.archive": action({
    ...shared,
    summary: "Take a card that has no running job off the board. Nothing is deleted",
    input: z.strictObject(cardFields),
    output: cardViewSchema,
    run: (call, input) => toOne(call, input, archiveCards),
  }),

  "card.restore": action({
    ...shared,
    summary: "Bring an archived card back, to Backlog or to Done",
    input: z.strictObject(cardFields),
    output: cardViewSchema,
    run: (call, input) => toOne(call, input, restoreCards),
  }),

  "cards.move": action({
    ...shared,
    summary: "Move several cards, all or none. They end up together, in the order given",
    input: z.strictObject({ ...severalFields, ...placeFields }),
    output: z.array(cardViewSchema),
    run: (call, input) => toSeveral(call, input, moveCards),
  }),

  "cards.archive": action({
    ...shared,
    summary: "Archive several cards, all or none",
    input: z.strictObject(severalFields),
    output: z.array(cardViewSchema),
    run: (call, input) => toSeveral(call, input, archiveCards),
  }),

  "cards.restore": action({
    ...shared,
    summary: "Bring several archived cards back, all or none",
    input: z.strictObject(severalFields),
    output: z.array(cardViewSchema),
    run: (call, input) => toSeveral(call, input, restoreCards),
  }),
};
