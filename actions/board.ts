import { z } from "zod";
import { columns } from "../core/contracts/card.ts";
import { cardViewSchema } from "../core/contracts/views.ts";
import { columnTops, searchCards } from "../db/card-search.ts";
import { readProject } from "../db/projects.ts";
import { action, projectField } from "./action.ts";
import { refuseUnreadBoard } from "./hosted-board.ts";
import { boardView } from "./views/card.ts";

const FIRST_CARDS = 30;
const FOUND_CARDS = 20;

const search = z.string().trim().max(200).default("").describe("Words of the title, or a card's number");

export const boardActions = {
  board: action({
    summary: "A project's columns, each with its count and its first cards",
    role: "viewer",
    tool: true,
    input: z.strictObject({
      project: projectField,
      search,
      limits: z
        .partialRecord(z.enum(columns), z.int().min(0).max(10_000))
        .default({})
        .describe(`How many cards of each column, by default ${FIRST_CARDS}`),
    }),
    output: z.array(z.object({ column: z.enum(columns), total: z.int(), cards: z.array(cardViewSchema) })),
    async run({ db }, { project: name, search, limits }) {
      const project = await readProject(db, name);
      const tops = await columnTops(db, name, search, Math.max(FIRST_CARDS, ...Object.values(limits)));
      if (tops.length === 0 && search === "") await refuseUnreadBoard(db, name);
      const shown = tops.map((top) => ({ ...top, ids: top.ids.slice(0, limits[top.column] ?? FIRST_CARDS) }));
      const views = await boardView(
        db,
        project,
        shown.flatMap(({ ids }) => ids),
      );
      // A card may be shown in another column than it was counted in, as when its wait has just been answered.
      return columns.map((column) => {
        const cards = views.filter((card) => card.column === column);
        const top = shown.find((it) => it.column === column);
        return { column, total: cards.length + (top ? top.total - top.ids.length : 0), cards };
      });
    },
  }),

  "card.search": action({
    summary: `Up to ${FOUND_CARDS} cards of any project, by title or number`,
    role: "viewer",
    tool: true,
    input: z.strictObject({ search }),
    output: z.array(cardViewSchema.pick({ project: true, id: true, title: true, column: true })),
    run: ({ db }, { search }) => searchCards(db, search, FOUND_CARDS),
  }),
};
