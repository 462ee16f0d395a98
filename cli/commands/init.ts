import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import { manifestPath } from "../../core/contracts/projects/manifest.ts";
import type { Draft, ManifestState } from "../../core/contracts/projects/onboarding.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { DEFAULT_DAILY_CAP_USD, DEFAULT_JOB_CAP_USD } from "../../core/contracts/spending/defaults.ts";
import { sameText, shellWord } from "../../core/formats/text.ts";
import { call } from "../factory.ts";
import { confirmed, readManifest } from "../input.ts";
import { suggest } from "../next.ts";
import { aside, print, say, wantsJson } from "../output.ts";
import { withProgress } from "../progress.ts";
import { renderDiff } from "../render.ts";
import { paint } from "../style.ts";

interface Options {
  file?: string;
  propose?: boolean;
  commit?: boolean;
  replace?: boolean;
  write?: boolean;
  box?: string;
}

/** Standard output gets the manifest alone, so that it can be sent to a file. */
const showManifest = (text: string): void =>
  say(text.trimEnd().replace(/^ *#.*/gm, (comment) => paint("dim", comment)));

const defaultCaps = `Unless set otherwise, a job may spend $${DEFAULT_JOB_CAP_USD} (max_cost_usd in the manifest), and all projects together $${DEFAULT_DAILY_CAP_USD} a day (beeverforge spending cap). The value none lifts either.`;

function showFindings({ stacks, warnings }: Draft): void {
  if (stacks.length > 0) aside(`\nFound: ${stacks.join(", ")}.`);
  for (const warning of warnings) aside(`${paint("yellow", "Warning:")} ${warning}`);
  aside(defaultCaps);
}

function refuseOptions(options: Options, keys: (keyof Options)[], needs: string, remedy: string): void {
  const given = keys.find((key) => options[key]);
  if (given) throw new Refusal("invalid", `--${given} takes ${needs}.`, remedy);
}

async function initFolder(folder: string, options: Options): Promise<void> {
  const remedy = "Name a project that has been added, or use --write to save the manifest in the folder.";
  refuseOptions(options, ["file", "propose", "commit"], `a project, and ${folder} is a folder`, remedy);
  const { inferInFolder, writeManifest } = await import("../../main/folder-manifest.ts");
  const draft = await inferInFolder(resolve(folder), options.box === "process" ? "own" : "default image");
  const file = options.write ? writeManifest(resolve(folder), draft.text, options.replace === true) : null;
  if (wantsJson()) return print({ draft, file });
  showManifest(draft.text);
  showFindings(draft);
  const box = options.box ? ` --box ${options.box}` : "";
  if (!file) return suggest("save it", `project init ${shellWord(folder)}${box} --write`);
  aside(`Saved as ${file}.`);
  const image = draft.image ? ` --image ${draft.image}` : "";
  suggest("commit it, and add the project", `project add NAME ${shellWord(folder)}${box}${image}`);
}

function reportProposal(name: string, state: ManifestState, text: string): void {
  const { branch, committed, proposal } = state;
  const isIn = committed !== null && sameText(committed.text, text);
  print(state, () =>
    isIn
      ? `The manifest is on ${branch}.`
      : `The pull request is open: ${proposal?.url ?? `#${proposal?.number}`}`,
  );
  const merge = `project init ${name} --commit${committed ? " --replace" : ""}`;
  if (isIn) suggest("prove the box", `doctor ${name} --prove`);
  else suggest("merge it there or from here, and prove the box", merge, `doctor ${name} --prove`);
}

function suggestProposing(name: string, state: ManifestState, { file }: Options): void {
  const { branch, committed, hasPullRequests, proposal } = state;
  const init = `project init ${name}`;
  const [verb, flag] =
    hasPullRequests && (file || !proposal)
      ? ["open a pull request with it", "--propose"]
      : [hasPullRequests ? "merge it" : `commit it to ${branch}`, "--commit"];
  const send = `${flag}${committed ? " --replace" : ""}`;
  suggest(verb, file ? `${init} --file ${shellWord(file)} ${send}` : `${init} ${send}`);
  if (file) return;
  const steps = [
    `${init} > draft.yaml`,
    `doctor ${name} --manifest draft.yaml`,
    `${init} --file draft.yaml ${send}`,
  ];
  aside(
    `\nTo edit it and try it in a box first:\n${steps.map((step) => `  beeverforge ${step}`).join("\n")}`,
  );
}

async function initProject(name: string, options: Options): Promise<void> {
  refuseOptions(
    options,
    ["write", "box"],
    `a folder, and ${name} is a project`,
    `For a folder, write ./${name}`,
  );
  const own = options.file === undefined ? undefined : await readManifest(options.file);
  const state = await withProgress("Reading the repository", () => call("project.init", { name }));
  const { branch, committed, proposal, hasPullRequests, draft } = state;
  // An open pull request may have been edited, so it comes before what is inferred.
  const text = own ?? proposal?.text ?? draft.text;
  const isInferred = text === draft.text;
  const lacksTests = isInferred && !draft.lines.some(({ key }) => key === "test");
  let { propose, commit } = options;

  if (!propose && !commit) {
    if (wantsJson()) return print(state);
    showManifest(text);
    if (isInferred) showFindings(draft);
    if (isInferred && draft.image) aside(`To use it: beeverforge project set ${name} --image ${draft.image}`);
    if (proposal && !own)
      aside(`\nThis is in an open pull request: ${proposal.url ?? `#${proposal.number}`}`);
    if (committed && sameText(committed.text, text))
      return suggest(`${branch} has it already, so prove the box`, `doctor ${name} --prove`);
    if (committed && isInferred) {
      aside(
        `\n${branch} has a manifest of its own. With --replace, this draft would take its place and lose its settings.`,
      );
      return suggest("keep that one, and prove the box", `doctor ${name} --prove`);
    }
    if (committed) {
      const { diff = "" } = await call("project.diff", { name, manifest: text, replaces: committed.id });
      aside(`\n${branch} has another manifest, which this one would replace.\n${renderDiff(diff)}`);
    }
    const question = hasPullRequests ? "Open a pull request with it?" : `Commit it to ${branch}?`;
    if (committed || proposal || lacksTests || !(await confirmed(question)))
      return suggestProposing(name, state, options);
    [propose, commit] = [hasPullRequests, !hasPullRequests];
  }
  if (lacksTests)
    throw new Refusal(
      "invalid",
      draft.warnings.join("\n"),
      `Save the draft with: beeverforge project init ${name} > draft.yaml\nEdit it, and give it with --file draft.yaml.`,
    );
  if (committed && !options.replace && !sameText(committed.text, text))
    throw new Refusal(
      "conflict",
      `${branch} has ${manifestPath} already, and it stays as it is.`,
      "To change it, add --replace.",
    );
  const edit = { name, manifest: text, replaces: committed?.id, replacesProposal: proposal?.id ?? null };
  if (committed && !wantsJson()) aside(renderDiff((await call("project.diff", edit)).diff ?? ""));
  const after = await withProgress("Sending the manifest", () =>
    call("project.propose", { ...edit, commit }),
  );
  reportProposal(name, after, text);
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
