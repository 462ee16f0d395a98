import type { Job } from "../../core/contracts/jobs/job.ts";
import { marked } from "../../core/formats/spend.ts";

// What a round looks for. No model is asked, so a round never costs anything.

export const DAY_MS = 24 * 60 * 60_000;
const FAILING_CARDS = 3;
export const SPEND_DAYS = 14;
const LEAST_SPEND_DAYS = 3;
const UNUSUAL_FACTOR = 3;
const LEAST_UNUSUAL_USD = 5;

export interface Finding {
  /** A finding is reported once, for as long as its key is found. */
  key: string;
  title: string;
  message: string;
}

export interface Observations {
  now: number;
  waiting: Job[];
  /** Those that changed within a day. */
  recent: Job[];
  /** The keys of the findings that stand from earlier rounds. */
  standing: string[];
  /** Today's, and that of each earlier day within `SPEND_DAYS` that had any. */
  spend: { day: string; todayUsd: number; earlierUsd: number[]; estimated?: boolean };
}

const numbers = (cards: number[]): string => cards.map((card) => `#${card}`).join(", ");

/** Its key is the start of the latest wait that has grown old, so each is told once and the list stays one report. */
function oldWaits({ now, waiting, standing }: Observations): Finding[] {
  const old = waiting
    .flatMap(({ card, activity: { wait } }) => (wait && now - wait.since >= DAY_MS ? { ...wait, card } : []))
    .toSorted((a, b) => a.since - b.since);
  const latest = old.at(-1);
  if (!latest) return [];
  const lines = old
    .slice(0, 20)
    .map(({ card, cause, since }) => `#${card} for ${Math.floor((now - since) / 3_600_000)} hours: ${cause}`);
  const title = `${old.length === 1 ? "A card has" : `${old.length} cards have`} waited for more than a day`;
  const told = standing.map((key) => Number(/^waits (\d+)$/.exec(key)?.[1] ?? 0));
  return [{ key: `waits ${Math.max(latest.since, ...told)}`, title, message: lines.join("\n") }];
}

function failingGates({ recent }: Observations): Finding[] {
  const cardsOf = new Map<string, Set<number>>();
  for (const { card, gates } of recent)
    for (const { name, status, unrun } of gates.validation?.gates ?? [])
      if (status !== "passed" && !unrun) cardsOf.set(name, (cardsOf.get(name) ?? new Set()).add(card));
  return [...cardsOf]
    .filter(([, cards]) => cards.size >= FAILING_CARDS)
    .map(([gate, cards]) => ({
      key: `gate ${gate}`,
      title: `The gate ${gate} fails across jobs`,
      message: `It was red in the last run of ${numbers([...cards])}. The gate or the base branch may be at fault, and not the changes.`,
    }));
}

function unusualSpend({ spend: { day, todayUsd, earlierUsd, estimated } }: Observations): Finding[] {
  if (earlierUsd.length < LEAST_SPEND_DAYS || todayUsd < LEAST_UNUSUAL_USD) return [];
  const usual = earlierUsd.toSorted((a, b) => a - b)[Math.floor(earlierUsd.length / 2)] ?? 0;
  if (todayUsd < usual * UNUSUAL_FACTOR) return [];
  const message = `${marked(`$${todayUsd.toFixed(2)}`, estimated)} so far on ${day} (UTC), where a usual day costs $${usual.toFixed(2)}.`;
  return [{ key: `spend ${day}`, title: "Spending is unusually high", message }];
}

export const findingsOf = (observations: Observations): Finding[] =>
  [oldWaits, failingGates, unusualSpend].flatMap((look) => look(observations));
