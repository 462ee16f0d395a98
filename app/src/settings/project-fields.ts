import type { Project } from "../../../core/contracts/projects/project.ts";
import { listOf, type Named } from "../../../core/contracts/projects/setting.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import type { ProviderSettings, settings } from "../../../main/project-settings.ts";

export type ProjectField = (typeof settings)[number];

export type EditedProject = Project & Partial<ProviderSettings>;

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
