import type { Command } from "commander";
import { short } from "../../core/contracts/card.ts";
import type { PreviewView } from "../../core/contracts/previews.ts";
import { aboutCard } from "../about-card.ts";
import { show } from "../factory.ts";

function render({ available, state, commit, url, reason, log }: PreviewView): string {
  if (!state) return available ? "The preview has not been opened." : "The card has no preview.";
  const status = reason ?? `The preview is ${state} on ${short(commit ?? "")}: ${url}`;
  return log ? `${log.trimEnd()}\n\n${status}` : status;
}

export function addPreview(program: Command): void {
  aboutCard(program, "preview", "run a card's change, and print a link that lets its holder in once")
    .option("--log", "show whether it runs, and its log")
    .option("--stop", "stop it")
    .action((project: string, card: number, options: { log?: boolean; stop?: boolean }) => {
      if (options.stop)
        return show("preview.stop", { project, card }, (view) => render({ ...view, log: "" }));
      if (options.log) return show("preview.show", { project, card }, render);
      return show("preview", { project, card }, ({ url }) => url);
    });
}
