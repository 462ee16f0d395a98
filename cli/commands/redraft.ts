import type { Command } from "commander";
import type { RedraftView } from "../../core/contracts/projects/redraft.ts";
import { marked } from "../../core/formats/spend.ts";
import { call } from "../factory.ts";
import { suggest } from "../next.ts";
import { boxFlags, settleOffer, showList, showOffer } from "../offer.ts";
import { aside, indented, print, say, wantsJson } from "../output.ts";
import { withProgress } from "../progress.ts";
import { dollars, renderChecks, renderDiff } from "../render.ts";
import { paint } from "../style.ts";

async function follow(name: string, again?: boolean): Promise<RedraftView> {
  const first = await call("project.redraft", { name });
  const isEarlier = first.state !== "working";
  let view = isEarlier && again ? await call("project.redraft", { name, insteadOf: first.id }) : first;
  if (!wantsJson())
    aside(
      view.state === "working"
        ? `One pass of the agent may spend up to ${dollars(view.maxCostUsd)}. It goes on if you stop waiting.`
        : "The agent has been asked about this manifest already, so this costs nothing.",
    );
  return withProgress(view.status, async (progress) => {
    while (view.state === "working") {
      progress.doing(view.status);
      view = await call("project.redraft.result", { id: view.id });
    }
    return view;
  });
}

/** Standard output gets the proposal alone, so that it can be sent to a file. */
function show({ state, status, said, manifest, diff, checks, warnings, offer, ...view }: RedraftView): void {
  if (manifest) say(manifest.trimEnd());
  if (diff) aside(`\n${paint("bold", "The proposal changes:")}\n${renderDiff(diff)}`);
  if (said) aside(`\n${paint("bold", "The agent says:")}\n${indented(said, "  > ")}`);
  if (checks.length > 0) aside(`\n${paint("bold", "The factory's proof:")}\n${renderChecks(checks)}`);
  showList("Take care:", warnings);
  if (offer) showOffer(offer);
  const cost = view.costUsd === null ? "is unknown" : `was ${marked(dollars(view.costUsd), view.estimated)}`;
  aside(`\n${paint(state === "green" ? "green" : "red", status)}\nThe cost ${cost}.`);
}

async function redraft(name: string, { again }: { again?: boolean }): Promise<void> {
  const view = await follow(name, again);
  const { state, manifest, offer } = view;
  if (state !== "green") process.exitCode = 1;
  if (wantsJson()) return print(view);
  show(view);
  if (offer && (await settleOffer(name, offer)))
    suggest("if you agree, give the boxes what is offered", `project set ${name}${boxFlags(offer.settings)}`);
  const save = `project redraft ${name} > proposal.yaml`;
  const init = `project init ${name} --file proposal.yaml`;
  if (state === "green") suggest("save it, which costs nothing more, and send it", save, init);
  else if (manifest)
    suggest("save it, which costs nothing more, then edit it and try it", save, `${init} --prove`);
  else suggest("once the cause is put right, ask for another pass", `project redraft ${name} --again`);
}

export function addRedraft(project: Command): void {
  project
    .command("redraft <name>")
    .description("after a red proof, have the agent propose a better manifest; it costs a pass")
    .option("--again", "pay for another pass, although one was made for the same manifest")
    .action(redraft);
}
