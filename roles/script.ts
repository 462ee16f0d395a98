import type { z } from "zod";
import type { Exchange, Reply, SeenCard } from "../core/contracts/exchange.ts";
import { fenced } from "../core/formats/text.ts";
import type { Db } from "../db/connect.ts";

/** Thrown for an answer that has the right shape and is still of no use. The role reads the message. */
export class InvalidAnswer extends Error {}

/** What a role is asked for one purpose, and what is made of its answer. */
export interface Script<T = unknown> {
  schema: z.ZodType<T>;
  brief(db: Db, exchange: Exchange): Promise<{ sections: string[]; sightings: SeenCard[] }>;
  reply(answer: T, exchange: Exchange): Reply;
}

/** A heading over text that others wrote. Nothing, if there is no text. */
export const quote = (heading: string, text: string): string[] =>
  text.trim() === "" ? [] : [`## ${heading}\n\n${fenced(text.trimEnd())}`];

/** What was said before, for a follow-up to make sense. */
export const transcript = (exchanges: Exchange[]): string =>
  exchanges
    .flatMap(({ person, said, reply }) => [
      ...(person ? [`${person}: ${said}`] : []),
      ...(reply ? [`You: ${JSON.stringify({ ...reply, proposal: reply.proposal?.label })}`] : []),
    ])
    .join("\n\n");
