import type { BoxSettings, Offer } from "../core/contracts/projects/offer.ts";
import { shellWord } from "../core/formats/shell.ts";
import { mayAsk } from "./careful-calls.ts";
import { call } from "./factory.ts";
import { confirmed } from "./input.ts";
import { aside, indented, wantsJson } from "./output.ts";
import { withProgress } from "./progress.ts";
import { renderChecks } from "./render.ts";
import { serviceOption } from "./service-option.ts";
import { paint } from "./style.ts";

/** A list under a heading, on standard error. Nothing, if it is empty. */
export function showList(heading: string, items: string[]): void {
  if (items.length === 0 || wantsJson()) return;
  aside(
    `\n${paint("bold", heading)}\n${items.map((it) => `  - ${indented(it, "    ").trimStart()}`).join("\n")}`,
  );
}

export function showOffer({ sets, notes }: Pick<Offer, "sets" | "notes">): void {
  showList("Offered for the box:", sets);
  showList("About the box:", notes);
}

/** The flags of `project add` and `project set` for these settings, each with a space before it. */
export const boxFlags = ({ image, dockerfile, services = {} }: Partial<BoxSettings>): string =>
  [
    ...(dockerfile ? ["--dockerfile", dockerfile] : image ? ["--image", image] : []),
    ...Object.entries(services).flatMap(([name, service]) => ["--service", serviceOption(name, service)]),
  ]
    .map((word) => ` ${shellWord(word)}`)
    .join("");

/** Sets an offer's image and services together, if a flag or a person at a terminal says so. True if it is still open. */
export async function settleOffer(name: string, offer: Offer, accepted = false): Promise<boolean> {
  const { settings, was, sets } = offer;
  if (sets.length === 0) return false;
  if (!accepted && !(mayAsk() && (await confirmed(`Give ${name}'s boxes what is offered?`)))) return true;
  const { checks } = await withProgress("Saving the settings", () =>
    call("project.set", { name, ...settings, was }),
  );
  const failed = checks.filter((it) => it.status === "failed" && it.name !== "manifest");
  if (!wantsJson())
    aside(`\nThe boxes of ${name} now have what was offered.\n${renderChecks(failed)}`.trimEnd());
  return false;
}
