import type { EffectKind, Landing, Pin, ResultOf } from "../contracts/jobs/effect.ts";
import type { JournalEntry } from "../contracts/jobs/fact.ts";

// A receipt is read from a job's facts. The job's state will not do, since a merge and a later `resume` rewrite it.

/** An effect that has a result. */
export interface Step<K extends EffectKind> {
  /** The numbers of the facts of its start and of its result. */
  key: number;
  seq: number;
  name: string;
  at: number;
  result: ResultOf<K>;
}

export function stepsOf<K extends EffectKind>(journal: JournalEntry[], kind: K): Step<K>[] {
  const names = new Map(journal.map(({ seq, fact }) => [seq, fact.type === "started" ? fact.name : ""]));
  return journal.flatMap(({ seq, fact }) =>
    fact.type === "finished" && fact.kind === kind
      ? {
          key: fact.key,
          seq,
          name: names.get(fact.key) ?? "",
          at: fact.at,
          result: fact.result as ResultOf<K>,
        }
      : [],
  );
}

export const before = (journal: JournalEntry[], seq: number): JournalEntry[] =>
  journal.filter((entry) => entry.seq < seq);

/** The fact that first tells of the job's merge. */
export function landingIn(journal: JournalEntry[]): (JournalEntry & { landing: Landing }) | null {
  for (const entry of journal) {
    const { fact } = entry;
    const landing = fact.type === "finished" && "landing" in fact.result && fact.result.landing;
    if (landing) return { ...entry, landing };
  }
  return null;
}

/** The job's rules and ticket at the end of these facts. `base` is the commit that the rules were pinned from. */
export function pinIn(journal: JournalEntry[]): { pin: Pin; base: string; ticketHash: string; seq: number } {
  const last = stepsOf(journal, "pin").findLast(({ result }) => result.end === "pinned");
  if (last?.result.end !== "pinned") throw new Error("The journal has no pinned manifest.");
  const { pin, base, ticketHash } = last.result;
  const later = stepsOf(journal, "sync").filter(({ seq }) => seq > last.seq);
  const manifest = Object.assign(
    {},
    pin.manifest,
    ...later.map(({ result }) => "rules" in result && result.rules),
  );
  return { pin: { ...pin, manifest }, base, ticketHash, seq: last.seq };
}
