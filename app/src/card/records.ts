import { setQuery } from "../ui/routes.ts";

export const TABS_ID = "records";

/** Opens a tab from elsewhere on the page, which on a phone is a screen or more away from it. */
export function showRecord(tab: "log" | "diff", { step, job }: { step?: number; job?: string }): void {
  setQuery({ tab, step: step ?? null, job: job ?? null });
  document.getElementById(TABS_ID)?.focus();
}
