import type { Command } from "commander";
import { forStream, isTerminal, oneLine, paint, shortened, widthOf } from "./style.ts";

export function say(text: string): void {
  process.stdout.write(`${forStream(process.stdout, text)}\n`);
}

export function aside(text: string): void {
  process.stderr.write(`${forStream(process.stderr, text)}\n`);
}

export const wantsJson = (command: Command): boolean => command.optsWithGlobals().json === true;

/** JSON leaves these controls as they are, and some terminals obey them. */
export const asJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Prints a result as JSON if that was asked for, and otherwise as `render` puts it. */
export function print<T>(
  command: Command,
  value: T,
  render: (value: T) => string = (it) => asJson(it, 2),
): void {
  say(wantsJson(command) ? asJson(value, 2) : render(value));
}

const GAP = "  ";
const NARROWEST_END = 20;

/** A pipe gets whole rows and nothing else. A terminal also gets the headings, and rows that fit where it has them. */
export function table(rows: string[][], empty = "", headings?: string[]): string {
  if (rows.length === 0) return empty;
  const heading = isTerminal(process.stdout) && headings?.map((it) => paint("dim", it.toUpperCase()));
  const all = [...(heading ? [heading] : []), ...rows].map((row) => row.map(oneLine));
  const widths = (all[0] ?? []).map((_, column) =>
    all.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0),
  );
  const before = widths.slice(0, -1).reduce((sum, width) => sum + width + GAP.length, 0);
  const room = heading ? Math.max(NARROWEST_END, (process.stdout.columns || Infinity) - before) : Infinity;
  const fitted = (cell: string, column: number): string =>
    column === widths.length - 1
      ? shortened(cell, room)
      : cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
  return all.map((row) => row.map(fitted).join(GAP).trimEnd()).join("\n");
}

export const indented = (text: string, by = "  "): string => text.replace(/^(?=.)/gm, by);
