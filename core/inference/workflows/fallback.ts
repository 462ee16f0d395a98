import type { Draft, DraftLine } from "../../contracts/projects/onboarding.ts";
import type { CiTools } from "../image.ts";
import { line, type Tools } from "../stack.ts";
import { allTools, programsIn, type Tool, toolchains } from "../toolchains.ts";
import type { FromCi } from "./ci.ts";
import { unwrapped } from "./commands.ts";

// What the repository's files add where its CI leaves a gap.

/** A draft before its image is chosen. */
export interface Inferred
  extends Pick<Draft, "lines" | "stacks" | "services" | "serviceReasons" | "leftOut" | "warnings"> {
  folders: string[];
  ci?: CiTools;
  /** Programs that the lines start through scripts. */
  programs?: string[];
}

const isSetup = ({ key }: DraftLine): boolean => key === "setup";
const isTest = ({ key }: DraftLine): boolean => key === "test";
const programsOf = (lines: DraftLine[]): Set<string> =>
  programsIn(lines.filter(({ key }) => key !== "env").map(({ command }) => command));
const toolsIn = (lines: DraftLine[]): Tool[] =>
  allTools.filter((tool) => toolchains[tool].programs.some((it) => programsOf(lines).has(it)));

/** `npm test` and `npm run test -- --ci` are the same command. */
const gist = (command: string): string =>
  unwrapped([command.replace(/^(?:cd \S+ && |\w+=(?:"[^"]*"|\S*) )+/, "")])
    .replace(/ run(?= )| -(?!m ).*/gs, "")
    .replace(/^.*python[\d.]* -m /, "");

const installs = (lines: DraftLine[]): DraftLine[] =>
  lines.filter((it) => isSetup(it) && !/--prefix ~|^rustup |^\S+ config [^\n]*$/.test(it.command));

/** The files' setup for each of these toolchains that CI's setup does not cover, as when CI restores a cache. */
function missingSetup(ci: FromCi, files: Inferred, tools: Tool[]): DraftLine[] {
  const own = installs(ci.lines);
  const prepared = toolsIn(own);
  // A script of the repository's may install anything.
  if (own.length > 0 && prepared.length === 0) return [];
  const isWanted = (it: DraftLine): boolean =>
    toolsIn([it]).some((tool) => tools.includes(tool) && !prepared.includes(tool));
  // Maven and Gradle share a toolchain, but not their downloads.
  const builder = (lines: DraftLine[]): string =>
    /mvn|gradle/.exec(lines.map(({ command }) => command).join())?.[0] ?? "";
  return files.lines.filter(
    (it) => isSetup(it) && isWanted(it) && [builder([it]), ""].includes(builder([it]) && builder(ci.lines)),
  );
}

/** CI's lines, and from the files what CI lacks: the tests, the setup, or a check in place of one that rewrites files. */
export function combined(ci: FromCi, files: Inferred): Inferred {
  const { services, serviceReasons, leftOut } = ci;
  const refused = new Set(ci.refused.map(gist));
  const gates = files.lines.filter((it) => !isSetup(it) && !refused.has(gist(it.command)));
  const isNew = (it: DraftLine): boolean =>
    !ci.lines.some(({ key, command }) => key === it.key || gist(command) === gist(it.command));
  const both = (added: DraftLine[], tools: Tool[], warnings: string[]): Inferred => ({
    lines: [...missingSetup(ci, files, tools), ...ci.lines, ...added],
    stacks: [...ci.files.map((file) => `CI (${file})`), ...files.stacks],
    folders: [...ci.folders, ...files.folders],
    ci: ci.tools,
    programs: ci.programs,
    services,
    serviceReasons,
    leftOut,
    warnings,
  });
  if (ci.lines.some(isTest)) {
    const tools = allTools.filter(
      (it) => toolsIn(ci.lines).includes(it) || ci.tools.versions.some(({ tool }) => tool === it),
    );
    const replaces = (it: DraftLine): boolean =>
      /^(?:lint|format|vet)$/.test(it.key) && isNew(it) && toolsIn([it]).some((tool) => tools.includes(tool));
    return both(ci.lacksCheck ? gates.filter(replaces) : [], tools, ci.warnings);
  }

  const warnings = [...ci.warnings, ...files.warnings];
  if (files.lines.some(isTest) && !gates.some(isTest))
    warnings.push(
      "CI's tests are left out. No job starts without a test gate, so fill in a command that can run in a box.",
    );
  else if (gates.some(isTest) && leftOut.length + ci.lines.length > 0)
    warnings.push("No tests could be taken from CI, so the test gate is from the repository's other files.");
  const fits =
    !files.lines.some(isTest) || toolsIn(ci.lines).every((it) => toolsIn(files.lines).includes(it));
  if (ci.lines.length > 0 && fits) {
    // CI's setup is for its checks, and may lack what the tests need.
    const more = files.lines.filter(
      (it) =>
        isSetup(it) && toolsIn([it]).includes("python") && toolsIn(installs(ci.lines)).includes("python"),
    );
    return both([...more, ...gates.filter(isNew)], allTools, warnings);
  }
  const unfit = ci.files.map((file) => `${file}: Its checks need another toolchain than the tests.`);
  return {
    ...files,
    lines: files.lines.filter((it) => isSetup(it) || gates.includes(it)),
    leftOut: [...leftOut, ...unfit],
    warnings,
  };
}

/** CI's pip installs into the runner's Python. Outside Python's own image, a box needs a virtual environment for that. */
export function withVirtualEnvironment({ lines, ci }: Inferred, tools: Tools): DraftLine[] {
  const usesPip = /(?:^|&& |\n)(?:python3? -m pip|pip3?) install|uv pip install --system/;
  if (!ci || !lines.some(({ command }) => usesPip.test(command))) return lines;
  const version = ci.versions.find((it) => it.tool === "python" && /^[\d.]+$/.test(it.version))?.version;
  const create =
    tools === "own"
      ? "python3 -m venv"
      : `uv venv --seed --allow-existing${version ? ` --python ${version}` : ""}`;
  const isPython = (it: DraftLine): boolean => it.key !== "env" && toolsIn([it]).join() !== "node";
  const activated = (command: string): string =>
    `. ~/.venv/bin/activate${command.includes("\n") ? "\n" : " && "}${command.replace("install --system", "install")}`;
  return [
    line("setup", `${create} ~/.venv`, "It gives CI's pip a place to install to."),
    ...lines.map((it) => (isPython(it) ? { ...it, command: activated(it.command) } : it)),
  ];
}
