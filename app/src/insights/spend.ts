import { knownUsd } from "../../../core/formats/spend.ts";
import { inert } from "../../../core/formats/text.ts";
import type { OutputOf } from "../../../main/client.ts";
import type { Series } from "./day-chart.tsx";

/** There are only this many colours. */
const MOST_SERIES = 6;

type Spend = OutputOf<"insights">["spend"];
export type Split = "project" | "model";

export interface Share {
  name: string;
  rows: Spend;
}

/** Returns the shares with the most expensive first. */
export function sharesOf(spend: Spend, split: Split): Share[] {
  const names = [...new Set(spend.map((row) => row[split]))];
  return names
    .map((name) => ({
      name: inert(name ?? "Model not known"),
      rows: spend.filter((row) => row[split] === name),
    }))
    .sort((a, b) => knownUsd(b.rows) - knownUsd(a.rows));
}

/** The values are in cents. */
export function seriesOf(shares: Share[], days: string[]): Series[] {
  const rest = { name: "All others", rows: shares.slice(MOST_SERIES - 1).flatMap(({ rows }) => rows) };
  const drawn = shares.length > MOST_SERIES ? [...shares.slice(0, MOST_SERIES - 1), rest] : shares;
  return drawn.map(({ name, rows }) => ({
    name,
    values: days.map((day) => 100 * knownUsd(rows.filter((row) => row.day === day))),
  }));
}
