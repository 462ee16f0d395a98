import textTable from "text-table";
import { forStream, isTerminal, oneLine, paint, shortened, widthOf } from "./style.ts";

export function say(text: string): void {
  process.stdout.write(`${forStream(process.stdout, text)}\n`);
}

export function aside(text: string): void {
  process.stderr.write(`${forStream(process.stderr, text)}\n`);
}

let json = false;

/** `--json` holds for the whole run, whichever command it follows. */
export function chooseJson(): void {
  json = true;
}

export const wantsJson = (): boolean => json;

/** JSON leaves these controls as they are, and some terminals obey them. */
export const asJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** Prints a result as JSON if that was asked for, and otherwise as `render` puts it. */
export function print<T>(value: T, render: (value: T) => string = (it) => asJson(it, 2)): void {
  say(json ? asJson(value, 2) : render(value));
}

const NARROWEST_END = 20;

/** A pipe gets whole rows and nothing else. A terminal also gets the headings, and rows that fit where it has them. */
export function table(rows: string[][], empty = "", headings?: string[]): string {
  if (rows.length === 0) return empty;
  const heading = isTerminal(process.stdout) && headings?.map((it) => paint("dim", it.toUpperCase()));
  const all = [...(heading ? [heading] : []), ...rows].map((row) => row.map(oneLine));
  const text = textTable(all, { stringLength: widthOf });
  if (!heading) return text;
  const lines = text.split("\n");
  const lastColumnAt = widthOf(lines[0] ?? "") - widthOf(heading.at(-1) ?? "");
  const most = Math.max(process.stdout.columns || Infinity, lastColumnAt + NARROWEST_END);
  return lines.map((line) => shortened(line, most)).join("\n");
}

export const indented = (text: string, by = "  "): string => text.replace(/^(?=.)/gm, by);
