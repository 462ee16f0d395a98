import type { Command } from "commander";
import { inert } from "../core/formats/text.ts";

/** Tickets, logs and agents' words must not be able to steer the terminal. */
export function say(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

export function aside(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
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

export function table(rows: string[][], empty = ""): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const lines = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  return lines.join("\n") || empty;
}

export const indented = (text: string, by = "  "): string => text.replace(/^(?=.)/gm, by);
