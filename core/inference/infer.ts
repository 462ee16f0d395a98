import type { Draft, DraftLine } from "../contracts/projects/onboarding.ts";
import { Refusal } from "../contracts/refusal.ts";
import { loadManifest } from "../formats/manifest/manifest.ts";
import { shellWord } from "../formats/shell.ts";
import { plainText } from "../formats/text.ts";
import { go, gradle, maven, rust } from "./compiled.ts";
import { dotnet } from "./dotnet.ts";
import { exemptionsFor } from "./exemptions.ts";
import { ignoredFailureAdvice, ignoresFailure } from "./ignored-failures.ts";
import { chooseImage, imageFiles } from "./image.ts";
import { make } from "./make.ts";
import { node } from "./node.ts";
import { php } from "./php.ts";
import { python } from "./python.ts";
import { renderDraft } from "./render.ts";
import { ruby } from "./ruby.ts";
import { type Finding, type Folder, REPORT, type Stack, type Tools } from "./stack.ts";
import { programsIn } from "./toolchains.ts";
import { fromCi, workflowFiles } from "./workflows/ci.ts";
import { combined, type Inferred, withVirtualEnvironment } from "./workflows/fallback.ts";
import type { Repository } from "./workflows/source.ts";

/** The first language with tests gives the `test` gate. Node is last, since a package.json often holds only tooling. */
const languages: Stack[] = [go, rust, maven, gradle, dotnet, ruby, php, python, node];

/** Projects in these folders, such as examples, are not the repository's own. */
const NOT_OWN_PROJECT =
  /^([._-].*|docs?|examples?|samples?|demos?|vendor|third[-_]party|node_modules|tests?|fuzz|bench.*)$/i;
const IN_FOLDER = /^((?:(?:apps|libs|packages|services)\/)?([^/]+))\/([^/]+)$/;
const MOST_FOLDERS = 12;
const MOST_ROUNDS = 10;
const MOST_FILES_A_ROUND = 150;
export const MOST_FILE_BYTES = 1024 * 1024;

type Placed = Finding & { folder: string };

const isRead = (path: string): boolean => [...languages, make].some(({ reads }) => reads.test(path));
const languageOf = ({ name }: Pick<Finding, "name">): string => name.replace(/ .*/, "");
const hasTest = ({ lines }: Finding): boolean => lines.some(({ key }) => key === "test");

/** The folders that may hold a project, such as `api` or `packages/web`. */
function allFolders(paths: string[]): string[] {
  const names = paths.flatMap((path) => {
    const [, folder = "", name = "", file = ""] = IN_FOLDER.exec(path) ?? [];
    return (isRead(file) || file === "go.mod") && !NOT_OWN_PROJECT.test(name) ? folder : [];
  });
  return [...new Set(names)].sort();
}

const projectFolders = (paths: string[]): string[] => allFolders(paths).slice(0, MOST_FOLDERS);

/** The files whose text `inferManifest` needs in any case. */
export function filesToRead(paths: string[]): string[] {
  const prefixes = ["", ...projectFolders(paths).map((name) => `${name}/`)];
  const own = paths.filter((path) =>
    prefixes.some((it) => path.startsWith(it) && isRead(path.slice(it.length))),
  );
  return [...new Set([...own, ...imageFiles(paths, projectFolders(paths)), ...workflowFiles(paths).flat()])];
}

function findIn(name: string, all: string[], texts: Map<string, string>, tools: Tools): Placed[] {
  const prefix = name && `${name}/`;
  const paths = all.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  const folder: Folder = {
    paths,
    has: (path) => paths.includes(path),
    text: (path) => plainText(texts.get(prefix + path) ?? ""),
  };
  const found = languages.flatMap((stack) => stack.infer(folder, tools) ?? []);
  // A Makefile beside a language's own tests mostly wraps them, and needs programs that nothing declares.
  const fallback = found.some(hasTest) ? null : make.infer(folder, tools);
  return [...found, ...(fallback ? [fallback] : [])].map((it) => ({ ...it, folder: name }));
}

const isWorkspaceRoot = ({ name, folder }: Placed, paths: string[], texts: Map<string, string>): boolean =>
  name.startsWith("Node") &&
  !folder &&
  (paths.includes("pnpm-workspace.yaml") || /"workspaces"\s*:/.test(texts.get("package.json") ?? ""));

/** A package.json whose `test` only lints or drives a browser is not the project, if another language has tests. */
function withoutTooling(atTop: Placed[], below: Placed[]): Placed[] {
  const other = [...atTop, ...below].find((it) => hasTest(it) && languageOf(it) !== "Node");
  if (!other || !atTop.some(({ isTooling }) => isTooling)) return atTop;
  const left =
    "The draft has no gate for the test script in package.json, which only lints or needs a browser.";
  other.doubt = other.doubt ? `${other.doubt} ${left}` : left;
  return atTop.filter(({ isTooling }) => !isTooling);
}

/** Projects in subfolders count only if the repository's root has no tests. */
function counted(atTop: Placed[], below: Placed[], paths: string[], texts: Map<string, string>): Placed[] {
  if (atTop.some(hasTest)) return atTop;
  if (!atTop.some((it) => isWorkspaceRoot(it, paths, texts))) return [...atTop, ...below];
  // The workspace's root has installed its members' packages already.
  const withoutSetup = (it: Placed): Placed => ({
    ...it,
    lines: it.lines.filter(({ key }) => key !== "setup"),
  });
  return [...atTop, ...below.map((it) => (it.name.startsWith("Node") ? withoutSetup(it) : it))];
}

/** Gates of the same name are told apart by their folder or their language. */
function linesOf(findings: Placed[]): DraftLine[] {
  const taken = new Set<string>();
  return findings.flatMap(({ name, folder, lines }) =>
    lines.map(({ key: plain, command: written, report: place, reason }) => {
      const command = written.replace(REPORT, "../".repeat(folder ? folder.split("/").length : 0) + REPORT);
      const report = place && { report: place === REPORT || !folder ? place : `${folder}/${place}` };
      const suffix = (folder || languageOf({ name })).toLowerCase().replace(/[^a-z0-9]+/g, "-");
      let key = plain;
      for (let copy = 1; key !== "setup" && taken.has(key); copy++)
        key = `${plain}-${suffix}${copy > 1 ? `-${copy}` : ""}`;
      taken.add(key);
      return folder
        ? {
            key,
            command: `cd ${shellWord(folder)} && ${command}`,
            ...report,
            reason: `In ${folder}/: ${reason}`,
          }
        : { key, command, ...report, reason };
    }),
  );
}

/** Tests at the root are assumed to cover the folders of their own language, and Make's to cover all folders. */
function coverageAdvice(atTop: Placed[], below: Placed[], paths: string[]): string[] {
  const covered = atTop.filter(hasTest).map(languageOf);
  if (covered.includes("Make")) return [];
  const left =
    covered.length > 0
      ? below
          .filter((it) => hasTest(it) && ![...covered, "Make"].includes(languageOf(it)))
          .map(({ folder }) => folder)
      : allFolders(paths).slice(MOST_FOLDERS);
  const names = [...new Set(left)].map((folder) => `${folder}/`).join(", ");
  return names ? [`The draft has no gate for ${names}. Add one, unless another gate runs those tests.`] : [];
}

function floorAdvice(findings: Placed[]): string[] {
  if (findings.some(hasTest)) return [];
  const causes = findings.flatMap(({ untested, folder }) =>
    folder ? `In ${folder}/: ${untested}` : (untested ?? []),
  );
  const cause =
    causes.join(" ") ||
    "No Node, Python, Go, Rust, Maven, Gradle, .NET, Ruby, PHP or Make project was found.";
  return [`${cause} No job starts without a test gate, so fill in the command that runs the tests.`];
}

/** CI's runner has Docker without a word in the workflow, and some test libraries start containers with it. */
function containerAdvice(texts: Map<string, string>, tools: Tools): string[] {
  const library = /testcontainers|ory\/dockertest|Aspire\.AppHost\.Sdk|Aspire\.Hosting\.Testing/i;
  const [path] = [...texts].find(([name, text]) => !/lock/.test(name) && library.test(text)) ?? [];
  return path && tools !== "own"
    ? [
        `${path} names a library that starts containers. Tests that use it need Docker, which a box has not. Leave them out of the gate.`,
      ]
    : [];
}

/** What the repository's files give, without its CI. */
function fromFiles(paths: string[], texts: Map<string, string>, tools: Tools): Inferred {
  const below = projectFolders(paths).flatMap((name) => findIn(name, paths, texts, tools));
  const atTop = withoutTooling(findIn("", paths, texts, tools), below);
  const all = counted(atTop, below, paths, texts);
  // If one language has tests, one without is only tooling. Make's tests may need any language's setup.
  const isCovered = all.some((it) => it.name !== "Make" && hasTest(it));
  const kept = isCovered ? all.filter((it) => hasTest(it) || isWorkspaceRoot(it, paths, texts)) : all;
  return {
    lines: linesOf(kept),
    stacks: kept.map(({ name, folder }) => (folder ? `${name} in ${folder}/` : name)),
    folders: kept.map(({ folder }) => folder),
    services: {},
    serviceReasons: {},
    leftOut: [],
    warnings: [
      ...floorAdvice(all),
      ...coverageAdvice(atTop, below, paths),
      ...kept.flatMap(({ doubt }) => doubt ?? []),
    ],
  };
}

function finished(
  inferred: Inferred,
  repository: Repository,
  texts: Map<string, string>,
  tools: Tools,
): Draft {
  const { paths } = repository;
  const { lines: own, folders, ci, stacks, services, serviceReasons, leftOut } = inferred;
  const commands = [
    ...own.flatMap(({ key, command }) => (key === "env" ? [] : command)),
    ...(inferred.programs ?? []),
  ];
  const { setup, warnings, ...offer } = chooseImage({ paths, texts, tools, commands, folders, ci });
  const all = [
    ...setup,
    ...(offer.image || offer.dockerfile ? own : withVirtualEnvironment(inferred, tools)),
  ];
  const unfailing = all.filter((it) => ignoresFailure(repository, it));
  const lines = all.filter((it) => !unfailing.includes(it));
  const workflows = workflowFiles(paths).flat().map(repository.text);
  const text = renderDraft(lines, exemptionsFor(repository, [...commands, ...workflows]));
  return {
    text,
    stacks,
    lines,
    ...offer,
    services,
    serviceReasons,
    leftOut,
    warnings: [
      ...inferred.warnings,
      ...unfailing.map(ignoredFailureAdvice),
      ...warnings,
      ...containerAdvice(texts, tools),
    ],
  };
}

/**
 * A manifest for a repository: from the CI that runs on its pull requests, and otherwise from its files.
 *
 * @param unread Gets the files that CI's steps name and `texts` lacks.
 * @example
 * inferManifest(["go.mod"], new Map(), "default image").image; // "golang:1"
 */
export function inferManifest(
  paths: string[],
  texts: Map<string, string>,
  tools: Tools,
  unread = new Set<string>(),
): Draft {
  const known = new Set(paths);
  const text = (path: string): string => {
    if (known.has(path) && !texts.has(path)) unread.add(path);
    return plainText(texts.get(path) ?? "");
  };
  const files = fromFiles(paths, texts, tools);
  const usual = programsIn(files.lines.filter(({ key }) => key === "test").map(({ command }) => command));
  const repository: Repository = { paths, has: (path) => known.has(path), text };
  const ci = fromCi(repository, tools, usual);
  const draft = finished(combined(ci, files), repository, texts, tools);
  try {
    if (ci.lines.length > 0) loadManifest(draft.text);
    return draft;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const warning = `What ${ci.files.join(" and ")} runs does not fit into a manifest, so the draft is from the other files. ${error.message} ${error.remedy}`;
    return finished({ ...files, warnings: [warning, ...files.warnings] }, repository, texts, tools);
  }
}

/** Like `inferManifest`, and reads the files itself: also the scripts and actions that CI turns out to call. */
export async function readAndInfer(
  paths: string[],
  read: (path: string) => string | Promise<string>,
  tools: Tools,
): Promise<Draft> {
  const texts = new Map<string, string>();
  let wanted = filesToRead(paths);
  for (let round = 1; ; round++) {
    for (const path of wanted) texts.set(path, await read(path));
    const unread = new Set<string>();
    const draft = inferManifest(paths, texts, tools, unread);
    wanted = [...unread].slice(0, MOST_FILES_A_ROUND);
    if (wanted.length === 0 || round === MOST_ROUNDS) return draft;
  }
}
