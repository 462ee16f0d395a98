// How a project setting is declared. The CLI's help reads the declarations and has to start fast, so they load no
// package: each gets zod and the shared schemas as an argument, once the API's schema is built.

import type { z } from "zod";
import type { SchemaParts } from "./project.ts";

export interface Setting<T = unknown> {
  /** The panel's tab, and the heading in the CLI's help and in the docs. */
  group?: string;
  label: string;
  /** One sentence without its full stop. The API, the CLI, the panel and the docs all show it. */
  help: string;
  schema(parts: SchemaParts): z.ZodType<T, T>;
  /** A setting without a default has to be given when the project is added. */
  default?: NoInfer<T>;
  /** The default in words, where its value does not say what happens. For a null image it is "the built-in one". */
  unset?: string;
  /** How a person types it. A list is separated by commas or spaces. */
  input: "text" | "number" | "list" | "switch" | "entries";
  /** The values to choose from, or the port whose registered kinds they are. */
  choices?: readonly string[] | string;
  /** What stands for the value in the CLI's help. It defaults to the last word of the flag. */
  placeholder?: string;
  /** The two differ for entries, which the CLI takes one flag at a time and the panel takes as JSON. */
  example?: { cli: string; panel: string };
  /** Every viewer can read the settings, so an address is refused if it holds a secret. */
  isAddress?: boolean;
  /** The page of the docs that says more. */
  docs?: string;
}

/** Makes a kind of setting. A declaration adds its label and help, and overrides whatever else differs. */
const kind =
  <T>(shared: Omit<Setting<T>, "label" | "help">) =>
  <Own extends T = T>(label: string, help: string, own?: Partial<Setting<Own>>) =>
    ({ ...shared, label, help, ...own }) as Setting<Own>;

export const text = kind<string>({ input: "text", schema: ({ text }) => text });
export const optionalText = kind<string | null>({
  input: "text",
  default: null,
  schema: ({ text }) => text.nullable(),
});
export const url = kind<string | null>({
  input: "text",
  default: null,
  isAddress: true,
  schema: ({ httpUrl }) => httpUrl.nullable(),
});
export const credential = kind<string | null>({
  input: "text",
  default: null,
  placeholder: "name",
  schema: ({ credentialName }) => credentialName.nullable(),
});
export const list = kind<string[]>({ input: "list", default: [], schema: ({ text }) => text.array() });
export const credentials = kind<string[]>({
  input: "list",
  default: [],
  placeholder: "names",
  schema: ({ credentialName }) => credentialName.array(),
});
export const number = kind<number>({
  input: "number",
  placeholder: "n",
  schema: ({ z }) => z.number().positive(),
});
export const integer = (
  label: string,
  help: string,
  own: Partial<Setting<number>> & { min: number },
): Setting<number> => number(label, help, { ...own, schema: ({ z }) => z.int().min(own.min) });
export const onOff = kind<boolean>({
  input: "switch",
  choices: ["on", "off"],
  placeholder: "on|off",
  schema: ({ z }) => z.boolean(),
});
export const entries = kind<object>({ input: "entries", default: {}, schema: ({ z }) => z.object() });

export const inGroup = <T extends Record<string, Setting>>(group: string, settings: T): T =>
  Object.fromEntries(Object.entries(settings).map(([key, setting]) => [key, { ...setting, group }])) as T;

/** A setting with the names that it goes by: `key` in the API, and `flag` in the CLI. */
export type Named<Key = string> = Setting & { key: Key; flag: string };

/** The flag of entries is singular, since it is given once for each: `--role` sets `roles`. */
export const named = <Key extends string>(table: Record<Key, Setting>): Named<Key>[] =>
  Object.entries<Setting>(table).map(([key, setting]) => {
    const flag = key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    return { ...setting, key: key as Key, flag: setting.input === "entries" ? flag.slice(0, -1) : flag };
  });

export const listOf = (typed: string): string[] => typed.split(/[\s,]+/).filter(Boolean);

/** A value as a person would type it into the panel. */
export function textOf({ input }: Setting, value: unknown): string {
  if (input === "switch") return value ? "on" : "off";
  if (input === "entries") return Object.keys(value ?? {}).length > 0 ? JSON.stringify(value, null, 2) : "";
  return Array.isArray(value) ? value.join(", ") : String(value ?? "");
}

export const defaultText = (setting: Setting): string => setting.unset ?? textOf(setting, setting.default);
