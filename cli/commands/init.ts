import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import type { Check } from "../../core/contracts/projects/check.ts";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import type { Draft, ManifestState } from "../../core/contracts/projects/onboarding.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { DEFAULT_DAILY_CAP_USD, DEFAULT_JOB_CAP_USD } from "../../core/contracts/spending/defaults.ts";
import { shellWord } from "../../core/formats/shell.ts";
import { sameText } from "../../core/formats/text.ts";
import { verdictOn } from "../../core/policy/boxes/doctor-verdict.ts";
import { draftFor, offerFor } from "../../core/policy/boxes/offer.ts";
import { call } from "../factory.ts";
import { confirmed, readManifest } from "../input.ts";
import { suggest } from "../next.ts";
import { boxFlags, settleOffer, showList, showOffer } from "../offer.ts";
import { aside, print, say, wantsJson } from "../output.ts";
import { withProgress } from "../progress.ts";
import { renderDiff } from "../render.ts";
import { paint } from "../style.ts";
import { runChecks, suggestRedraft } from "./doctor.ts";

interface Options {
  file?: string;
  propose?: boolean;
  commit?: boolean;
  replace?: boolean;
  acceptOffer?: boolean;
  prove?: boolean;
  write?: boolean;
  box?: string;
}

/** Standard output gets the manifest alone, so that it can be sent to a file. */
const showManifest = (text: string): void =>
  say(text.trimEnd().replace(/^ *#.*/gm, (comment) => paint("dim", comment)));

const defaultCaps = `Unless set otherwise, a job may spend $${DEFAULT_JOB_CAP_USD} (max_cost_usd in the manifest), and all projects together $${DEFAULT_DAILY_CAP_USD} a day (beeverforge spending cap). The value none lifts either.`;

function showFindings({ stacks, warnings, leftOut }: Draft): void {
  if (wantsJson()) return;
  if (stacks.length > 0) aside(`\nFound: ${stacks.join(", ")}.`);
  for (const warning of warnings) aside(`${paint("yellow", "Warning:")} ${warning}`);
  aside(defaultCaps);
  showList("Left out:", leftOut);
}

function refuseOptions(options: Options, keys: (keyof Options)[], needs: string, remedy: string): void {
  const given = keys.find((key) => options[key]);
  const flag = given?.replace(/[A-Z]/, (it) => `-${it.toLowerCase()}`);
  if (flag) throw new Refusal("invalid", `--${flag} takes ${needs}.`, remedy);
}

async function initFolder(folder: string, options: Options): Promise<void> {
  const remedy = "Name a project that has been added, or use --write to save the manifest in the folder.";
  refuseOptions(
    options,
    ["file", "propose", "commit", "acceptOffer", "prove"],
    `a project, and ${folder} is a folder`,
    remedy,
  );
  const { inferInFolder, writeManifest } = await import("../../main/folder-manifest.ts");
  const bare = { name: "NAME", box: options.box ?? "container", image: null, dockerfile: null, services: {} };
  const draft = await draftFor(bare, (tools) => inferInFolder(resolve(folder), tools));
  const file = options.write ? writeManifest(resolve(folder), draft.text, options.replace === true) : null;
  if (wantsJson()) return print({ draft, file });
  showManifest(draft.text);
  showFindings(draft);
  const offer = offerFor(bare, draft);
  showOffer(offer);
  const box = options.box ? ` --box ${options.box}` : "";
  const add = `project add NAME ${shellWord(folder)}${box}${boxFlags(offer.settings)}`;
  if (!file)
    return suggest(
      "save it, commit it, and add the project",
      `project init ${shellWord(folder)}${box} --write`,
      add,
    );
  aside(`\nSaved as ${file}.`);
  suggest("commit it, and add the project", add);
}

/** A manifest on its way to a project's branch. */
interface Sending {
  name: string;
  state: ManifestState;
  text: string;
  options: Options;
  /** The project lacks what is offered for its boxes. */
  isOfferOpen: boolean;
}

const isIn = ({ committed }: ManifestState, text: string): boolean =>
  committed !== null && sameText(committed.text, text);

function suggestOnward({ name, options, isOfferOpen }: Sending, lead = ""): void {
  const prove = `doctor ${name} --prove`;
  if (isOfferOpen)
    suggest(
      `${lead}give the boxes what is offered, and prove them`,
      `project init ${name} --accept-offer`,
      prove,
    );
  else if (options.prove)
    suggest(`${lead}write a card`, `card create ${name} --title TITLE --body-file ticket.md --todo`);
  else suggest(`${lead}prove the box`, prove);
}

function suggestProposing({ name, state, options: { file, prove }, isOfferOpen }: Sending): void {
  const { branch, committed, hasPullRequests, proposal } = state;
  const init = `project init ${name}`;
  const [verb, flag] =
    hasPullRequests && (file || !proposal)
      ? ["open a pull request with it", "--propose"]
      : [hasPullRequests ? "merge it" : `commit it to ${branch}`, "--commit"];
  const send = `${flag}${committed ? " --replace" : ""}${isOfferOpen ? " --accept-offer" : ""}`;
  const command = `${init}${file ? ` --file ${shellWord(file)}` : ""} ${send}`;
  if (prove) suggest(verb, command);
  else suggest(`prove it in a box, and ${verb} if it passes`, `${command} --prove`);
  if (!file)
    aside(
      `\nTo edit it first:\n  beeverforge ${init} > draft.yaml\n  beeverforge ${init} --file draft.yaml ${send} --prove`,
    );
}

/** For a manifest that no flag says to send. True if a person at a terminal wants it sent. */
async function isWanted(sending: Sending, lacksTests: boolean): Promise<boolean> {
  const { name, state, text } = sending;
  const { branch, committed, proposal, hasPullRequests, draft } = state;
  if (isIn(state, text)) suggestOnward(sending, `${branch} has it already, so `);
  else if (committed && text === draft.text) {
    aside(
      `\n${branch} has a manifest of its own. With --replace, this draft would take its place and lose its settings.`,
    );
    suggestOnward({ ...sending, options: {} }, "keep that one, and ");
  } else {
    if (committed) {
      const { diff = "" } = await call("project.diff", { name, manifest: text, replaces: committed.id });
      aside(`\n${branch} has another manifest, which this one would replace.\n${renderDiff(diff)}`);
    }
    const question = hasPullRequests ? "Open a pull request with it?" : `Commit it to ${branch}?`;
    if (!committed && !proposal && !lacksTests && (await confirmed(question))) return true;
    suggestProposing(sending);
  }
  return false;
}

async function send(sending: Sending, commit: boolean | undefined, checks?: Check[]): Promise<void> {
  const { name, text } = sending;
  const { committed, proposal } = sending.state;
  const edit = { name, manifest: text, replaces: committed?.id, replacesProposal: proposal?.id ?? null };
  if (committed && !wantsJson()) aside(renderDiff((await call("project.diff", edit)).diff ?? ""));
  const after = await withProgress("Sending the manifest", () =>
    call("project.propose", { ...edit, commit }),
  );
  print({ ...after, checks }, () =>
    isIn(after, text)
      ? `The manifest is on ${after.branch}.`
      : `The pull request is open: ${after.proposal?.url ?? `#${after.proposal?.number}`}`,
  );
  if (isIn(after, text)) return suggestOnward(sending);
  const merge = `project init ${name} --commit${after.committed ? " --replace" : ""}`;
  suggest("merge it there or from here, and prove the box", merge, `doctor ${name} --prove`);
}

function refuseSending(
  name: string,
  state: ManifestState,
  text: string,
  options: Options,
  lacksTests: boolean,
): void {
  if (lacksTests)
    throw new Refusal(
      "invalid",
      state.draft.warnings.join("\n"),
      `Save the draft with: beeverforge project init ${name} > draft.yaml\nEdit it, and give it with --file draft.yaml.`,
    );
  if (state.committed && !options.replace && !isIn(state, text))
    throw new Refusal(
      "conflict",
      `${state.branch} has ${manifestPath} already, and it stays as it is.`,
      "To change it, add --replace.",
    );
}

/** Tries a manifest with what is offered for the box. It saves neither. */
async function proveDraft(name: string, state: ManifestState, text: string): Promise<Check[] | null> {
  if (!wantsJson()) aside("");
  const report = await runChecks({ project: name, manifest: text, box: state.offer.settings }, aside);
  const { checks, redraft } = report;
  const { status, text: verdict } = verdictOn(checks, true);
  if (!wantsJson()) aside(`\n${verdict}${status === "failed" ? " Nothing was set or sent." : ""}`);
  if (status !== "failed") return checks;
  process.exitCode = 1;
  if (wantsJson()) print({ ...state, checks, redraft });
  suggestRedraft(name, report);
  return null;
}

async function initProject(name: string, options: Options): Promise<void> {
  refuseOptions(
    options,
    ["write", "box"],
    `a folder, and ${name} is a project`,
    `For a folder, write ./${name}`,
  );
  const own = options.file === undefined ? undefined : await readManifest(options.file);
  const read = (): Promise<ManifestState> =>
    withProgress("Reading the repository", () => call("project.init", { name }));
  const state = await read();
  const { proposal, hasPullRequests, draft, offer } = state;
  // An open pull request may have been edited, so it comes before what is inferred.
  const text = own ?? proposal?.text ?? draft.text;
  const isInferred = text === draft.text;
  const lacksTests = isInferred && !draft.lines.some(({ key }) => key === "test");
  const sends = options.propose || options.commit;

  if (sends) refuseSending(name, state, text, options, lacksTests);
  else if (!wantsJson()) showManifest(text);
  if (isInferred) showFindings(draft);
  showOffer(offer);
  if (proposal && !own && !sends && !wantsJson())
    aside(`\nThis is in an open pull request: ${proposal.url ?? `#${proposal.number}`}`);
  const checks = options.prove ? await proveDraft(name, state, text) : undefined;
  if (checks === null) return;

  const isOfferOpen = await settleOffer(name, offer, options.acceptOffer);
  const sending = { name, state, text, options, isOfferOpen };
  if (sends) await send(sending, options.commit, checks);
  else if (wantsJson()) print({ ...(options.acceptOffer ? await read() : state), checks });
  else if (await isWanted(sending, lacksTests)) await send(sending, !hasPullRequests);
}

/** A bare word is a project's name, unless there is no such project and there is such a folder. */
async function isFolder(target: string): Promise<boolean> {
  if (/[./]/.test(target)) return true;
  if (!existsSync(target)) return false;
  const projects = await call("project.list", {}).catch(() => []);
  return !projects.some(({ name }) => name === target);
}

export function addInit(project: Command): void {
  project
    .command("init")
    .description("infer a manifest from a project's files, and propose it")
    .argument("[target]", "a project's name, or a folder, which needs no running factory", ".")
    .optionsGroup("For a project:")
    .option("--propose", "open a pull request with it, on a forge that has them")
    .option("--commit", "put it on the base branch now; on such a forge, by merging a pull request")
    .option("--accept-offer", "give the project the image and services that are offered")
    .option("--prove", "first try it in a box, with what is offered, and stop if it fails")
    .option("--file <file>", "use this manifest, not the inferred one")
    .optionsGroup("For a folder:")
    .option("--write", `save it as ${manifestPath}`)
    .addOption(new Option("--box <kind>", "the box that it is for").choices(["container", "process"]))
    .optionsGroup("Options:")
    .option("--replace", "go ahead although there is a manifest already")
    .action(async (target: string, options: Options) =>
      ((await isFolder(target)) ? initFolder : initProject)(target, options),
    );
}
