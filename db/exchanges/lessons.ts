import { and, desc, eq } from "drizzle-orm";
import type { Exchange } from "../../core/contracts/exchange.ts";
import type { ThreadEntry } from "../../core/contracts/thread.ts";
import { readsLikeRule } from "../../core/formats/standing-rules.ts";
import { readCard } from "../board/cards.ts";
import type { Db } from "../connect.ts";
import { readProject } from "../projects/projects.ts";
import { readThread } from "../thread/entries.ts";
import { addExchange, exchangeId } from "./exchanges.ts";
import { exchanges } from "./tables.ts";

/** Each costs a pass, and a program with a writer's account may comment without end. */
const MOST_FOR_A_CARD = 5;

/** Has the tech-lead look at a writer's message that reads like a standing rule. Call it in the entry's transaction. */
export async function noteLesson(tx: Db, project: string, card: number, entry: ThreadEntry): Promise<void> {
  const { kind, author: person, text: said, details } = entry;
  if (kind !== "message" || !readsLikeRule(said)) return;
  // Before a card's first job there is nothing to correct.
  if (!(await readProject(tx, project)).diagnosis || !(await readCard(tx, project, card)).jobId) return;

  const earlier = await tx
    .select()
    .from(exchanges)
    .where(and(eq(exchanges.project, project), eq(exchanges.card, card)));
  const isOwnAdvice = earlier.some(({ reply }) => reply?.proposal?.input.note === said);
  if (isOwnAdvice || earlier.filter(({ purpose }) => purpose === "lesson").length >= MOST_FOR_A_CARD) return;
  const versions = details.replaces ? await readThread(tx, project, card) : [];
  if (
    versions.some(({ id, origin, text }) => id < entry.id && origin === entry.origin && readsLikeRule(text))
  )
    return;
  // The same words have the same id, on whichever card they are written.
  const id = exchangeId(
    "lesson",
    project,
    said
      .toLowerCase()
      .replace(/[\s.!]+/g, " ")
      .trim(),
  );
  await addExchange(tx, { project, card, purpose: "lesson", person, said }, id);
}

export const latestLessons = (db: Db, project: string, limit: number): Promise<Exchange[]> =>
  db
    .select()
    .from(exchanges)
    .where(and(eq(exchanges.project, project), eq(exchanges.purpose, "lesson")))
    .orderBy(desc(exchanges.createdAt))
    .limit(limit);
