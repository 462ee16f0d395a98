import { z } from "zod";
import { EXCHANGE_PREFIX } from "../../core/contracts/exchange.ts";
import { storable } from "../../core/formats/text.ts";
import type { Db } from "../../db/connect.ts";
import { findExchange } from "../../db/exchanges/exchanges.ts";
import { cardTitles, type Names, wishTitle } from "../../db/people/audit.ts";

/** The fields, in any action's input, that hold the numbers of cards. */
const CARD_FIELDS = ["card", "cards", "before", "newCard"];

const number = z.int32().positive();
const fieldsOf = (value: unknown): Record<string, unknown> =>
  value && typeof value === "object" ? { ...value } : {};
const numbersIn = (value: unknown): number[] =>
  [value].flat().flatMap((it) => number.safeParse(it).data ?? []);

async function nameCards(db: Db, project: string, ids: number[]): Promise<string> {
  const titles = await cardTitles(db, project, ids);
  return ids.map((id) => `${project} #${id}${titles.has(id) ? ` “${titles.get(id)}”` : ""}`).join(", ");
}

async function nameWish(db: Db, id: number): Promise<Names> {
  const wish = await wishTitle(db, id);
  return wish ? { project: wish.project, wish: `${id} “${wish.title}”` } : {};
}

async function nameExchange(db: Db, field: string, id: string): Promise<Names> {
  const exchange = await findExchange(db, id);
  if (!exchange) return {};
  const { project, card, reply } = exchange;
  return {
    [field]: "",
    ...(card ? { card: await nameCards(db, project, [card]) } : { project }),
    proposal: reply?.proposal?.label,
    draft: reply?.draft?.cards.map(({ title }) => `“${title}”`).join(", "),
  };
}

/** The names of the cards, wishes and proposals that an input refers to. It goes by the fields' usual names. */
export async function namesIn(db: Db, input: unknown): Promise<Names> {
  const fields = fieldsOf(input);
  const { project } = fields;
  const names: Names = {};
  for (const [field, value] of Object.entries(fields)) {
    const ids = numbersIn(value);
    if (CARD_FIELDS.includes(field) && typeof project === "string" && ids.length > 0)
      Object.assign(names, { project: "", [field]: await nameCards(db, project, ids) });
    else if (field === "wish" && ids[0]) Object.assign(names, await nameWish(db, ids[0]));
    else if (
      ["id", "exchange"].includes(field) &&
      typeof value === "string" &&
      value.startsWith(EXCHANGE_PREFIX)
    )
      Object.assign(names, await nameExchange(db, field, storable(value)));
  }
  return names;
}

/** The names of the cards or the wish that an action answers with, which may be new. */
export function namesOfMade(db: Db, input: unknown, output: unknown): Promise<Names> {
  const given = fieldsOf(input);
  const made = fieldsOf(output);
  const project = given.project ?? fieldsOf(given.data).project;
  if ("requester" in made) return namesIn(db, { wish: made.id });
  if ("column" in made)
    return namesIn(db, { project, [given.card && given.card !== made.id ? "newCard" : "card"]: made.id });
  const cards = Array.isArray(output) ? output.map((it) => fieldsOf(it).card ?? fieldsOf(it).id) : [];
  return namesIn(db, { project, card: made.card, cards });
}
