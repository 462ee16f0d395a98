import type { JournalEntry } from "../../core/contracts/jobs/fact.ts";
import type { JobDetail, PauseView } from "../../core/contracts/views.ts";
import { iso } from "./card.ts";

/** A slot that is free is granted sooner than this, and that is no wait worth telling. */
const BRIEF_MS = 2000;
const NOTE_UNITS = 4000;

function answerOf({ seq, fact, history }: JournalEntry): PauseView["answer"] {
  if (fact.type === "told" && fact.person && history?.chosen)
    return { key: seq, person: fact.person, label: history.chosen, note: null };
  if (fact.type !== "answered") return null;
  const { person, option, input } = fact.answer;
  const said = input.note ?? input.version ?? null;
  const note = said && said.length > NOTE_UNITS ? `${said.slice(0, NOTE_UNITS).toWellFormed()} […]` : said;
  return { key: seq, person, label: history?.chosen ?? option, note };
}

/** Each time that a job stood still, and why it merged. */
export function historyOf(journal: JournalEntry[]): Pick<JobDetail, "pauses" | "atMerge"> {
  const changes = journal.filter(({ history }) => history?.pause !== undefined);
  const pauses = changes.flatMap(({ seq: key, fact, history }, index): PauseView | [] => {
    const end = changes[index + 1];
    const answer = end ? answerOf(end) : null;
    const brief = end && !answer && end.fact.at - fact.at < BRIEF_MS;
    if (!history?.pause || (brief && !history.pause.forPerson)) return [];
    return { key, ...history.pause, startedAt: iso(fact.at), endedAt: end ? iso(end.fact.at) : null, answer };
  });
  return { pauses, atMerge: journal.find(({ history }) => history?.atMerge)?.history?.atMerge ?? null };
}
