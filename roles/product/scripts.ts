import { z } from "zod";
import type { DraftCard, Exchange, Reply } from "../../core/contracts/exchange.ts";
import { fill } from "../../core/formats/template.ts";
import { parseTicket } from "../../core/formats/tickets/ticket.ts";
import type { Db } from "../../db/connect.ts";
import { wishExchanges } from "../../db/exchanges/exchanges.ts";
import { readWish } from "../../db/exchanges/wishes.ts";
import { InvalidAnswer, quote, type Script, transcript } from "../script.ts";
import { boardInBrief } from "../sightings.ts";
import defectText from "../text/defect.md?raw";
import productText from "../text/product.md?raw";
import readOnlyText from "../text/read-only.md?raw";
import wishText from "../text/wish.md?raw";
import { ticketOf } from "./tickets.ts";

const MOST_CARDS = 8;
const EARLIER = 20;

const line = (units: number) =>
  z
    .string()
    .overwrite((text) => text.replace(/\s+/g, " ").trim())
    .min(1)
    .max(units);
const prose = z.string().trim().min(1).max(20_000);

const answerSchema = z.object({
  message: prose,
  questions: z.array(line(2000)).max(10).default([]),
  overlaps: z
    .array(z.object({ card: z.int(), why: line(2000) }))
    .max(20)
    .default([]),
  requirement: z.object({ title: line(255), text: prose }).nullish(),
  cards: z
    .array(
      z.object({
        title: line(255),
        description: prose,
        criteria: z.array(line(2000)).min(1).max(20),
        after: z.array(z.int()).default([]),
        dependsOn: z.array(z.int()).default([]),
      }),
    )
    .max(MOST_CARDS)
    .default([]),
});
type Answer = z.infer<typeof answerSchema>;

function briefWith(task: string): Script["brief"] {
  return async (db: Db, { project, wish: id }: Exchange) => {
    const { requirement, cards } = await readWish(db, id ?? 0);
    const { lines, sightings } = await boardInBrief(db, project);
    const all = await wishExchanges(db, id ?? 0);
    const talk = all.filter((_, index) => index === 0 || index >= all.length - EARLIER);
    const built = requirement
      ? `# ${requirement.title}\n\n${requirement.text}\n\nIts cards: ${cards.join(", ")}`
      : "";
    return {
      sightings,
      sections: [
        fill(productText),
        fill(readOnlyText),
        task,
        ...quote("The board", lines),
        ...quote("The requirement", built),
        ...quote("The conversation", transcript(talk)),
      ],
    };
  };
}

/** What the person is shown has to be all that the factory will read from the ticket. */
function checkCard(card: DraftCard, index: number): void {
  const refuse = (problem: string): never => {
    throw new InvalidAnswer(`Drafted card ${index + 1} ${problem}`);
  };
  if (card.after.some((other) => other < 1 || other > index))
    refuse("can only come after an earlier drafted card.");
  const { dependsOn, criteria } = parseTicket(ticketOf(card, []), card.title);
  if (dependsOn.length > 0) refuse("names a dependency in its text.");
  if (criteria.length !== card.criteria.length) refuse("has criteria in its description.");
}

function replyOf(
  { message, questions, overlaps, requirement = null, cards }: Answer,
  { sightings }: Exchange,
): Reply {
  const named = [...overlaps.map(({ card }) => card), ...cards.flatMap(({ dependsOn }) => dependsOn)];
  const unknown = named.find((id) => !sightings.some(({ card }) => card === id));
  if (unknown !== undefined) throw new InvalidAnswer(`Card ${unknown} is not on the board.`);
  cards.forEach(checkCard);
  return { text: message, questions, overlaps, ...(cards.length > 0 && { draft: { requirement, cards } }) };
}

export const wishScript: Script<Answer> = {
  schema: answerSchema,
  brief: briefWith(fill(wishText, { mostCards: MOST_CARDS })),
  reply(answer, exchange) {
    if (answer.cards.length > 0 && !answer.requirement) throw new InvalidAnswer("Cards need a requirement.");
    if (answer.cards.length === 0 && answer.requirement)
      throw new InvalidAnswer("A requirement needs cards.");
    return replyOf(answer, exchange);
  },
};

export const defectScript: Script<Answer> = {
  schema: answerSchema,
  brief: briefWith(fill(defectText)),
  reply(answer, exchange) {
    if (answer.cards.length !== 1) throw new InvalidAnswer("Draft exactly one card.");
    return replyOf({ ...answer, requirement: null }, exchange);
  },
};
