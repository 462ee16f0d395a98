import type { JournalEntry } from "../contracts/jobs/fact.ts";
import type { AnswerRecord } from "../contracts/receipts.ts";
import { isoTime } from "./occasion.ts";

/** What people decided, without their notes. */
export function answersIn(journal: JournalEntry[]): AnswerRecord[] {
  const answers: AnswerRecord[] = [];
  let cause: string | null = null;
  for (const { fact, history } of journal) {
    const at = isoTime(fact.at);
    if (fact.type === "answered") {
      const { person, option, commit } = fact.answer;
      answers.push({ person, option, cause, commit, sealed: true, at });
    }
    if (fact.type === "told" && fact.person && history?.chosen) {
      const option = cause === "plan" ? (fact.reply?.agrees ? "continue" : "adjust") : "resume";
      answers.push({ person: fact.person, option, cause, commit: null, sealed: false, at });
    }
    if (history?.pause !== undefined) cause = history.pause?.cause ?? null;
  }
  return answers;
}
