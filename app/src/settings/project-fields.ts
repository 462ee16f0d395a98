import { listOf, type Named } from "../../../core/contracts/projects/setting.ts";
import type { settings } from "../../../core/contracts/projects/settings.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";

export type ProjectField = (typeof settings)[number];

export const hintOf = ({ help, example, unset, choices }: Named): string =>
  `${help}${example ? `, such as ${example.panel}` : ""}${unset && !choices ? `. Empty for ${unset}` : ""}`;

/** The value of what was typed into a field. The API checks it. */
export function settingOf({ key, input }: Named, typed: string): unknown {
  const text = typed.trim();
  if (input === "list") return listOf(text);
  if (input === "switch") return text === "on";
  if (input === "number") return text ? Number(text) : null;
  if (input === "text") return text || null;
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw new Refusal("invalid", "This is not JSON.", "Write it like the example, or leave it empty.").at(
      key,
    );
  }
}
