import type { Draft, DraftLine } from "../../contracts/projects/onboarding.ts";
import type { CiTools } from "../image.ts";
import { line, type Tools } from "../stack.ts";
import { allTools, programsIn, type Tool, toolchains } from "../toolchains.ts";
import type { FromCi } from "./ci.ts";

// What the repository's files add where its CI leaves a gap.

/** A draft before its image is chosen. */
export interface Inferred extends Pick<Draft, "lines" | "stacks" | "services" | "leftOut" | "warnings"> {
  folders: string[];
  ci?: CiTools;
}

const isSetup = ({ key }: DraftLine): boolean => key === "setup";
const isTest = ({ key }: DraftLine): boolean => key === "test";
const programsOf = (lines: DraftLine[]): Set<string> =>
  programsIn(lines.filter(({ key }) => key !== "env").map(({ command }) => command));
const toolsIn = (lines: DraftLine[]): Tool[] =>
  allTools.filter((tool) => toolchains[tool].programs.some((it) => programsOf(lines).has(it)));

/** `npm test` and `npm run test -- --ci` are the same command. */
const gist = (command: string): string =>
  command
    .replace(/^(?:cd \S+ && |\w+=(?:"[^"]*"|\S*) )+/, "")
    .replace(/ run(?= )| -(?!m ).*/gs, "")
    .replace(/^.*python[\d.]* -m /, "");

/** The files' setup for a toolchain that CI's gates use and CI's setup does not, as when CI restores a cache. */
function missingSetup(ci: FromCi, files: Inferred): DraftLine[] {
  const fetching = ci.lines.filter((it) => isSetup(it) && !/--global|^rustup /.test(it.command));
  const [prepared, used] = [toolsIn(fetching), programsOf(ci.lines)];
  const isMissing = (it: DraftLine): boolean => {
    const [tool] = toolsIn([it]);
    // Gradle and Maven share a toolchain, but not their downloads.
    const isUsed =
      tool === "java"
        ? [...programsOf([it])].some((program) => used.has(program))
        : tool && [...toolsIn(ci.lines), ...ci.tools.versions.map(({ tool }) => tool)].includes(tool);
    return Boolean(
      tool &&
        isUsed &&
        !prepared.includes(tool) &&
        !/^(?:uvx?|tox|nox|hatch)$/.test([...programsOf([it])].find((it) => used.has(it)) ?? ""),
    );
  };
  return fetching.length > 0 && prepared.length === 0
    ? []
    : files.lines.filter((it) => isSetup(it) && isMissing(it));
}

export function combined(ci: FromCi, files: Inferred): Inferred {
  const { services, leftOut, warnings } = ci;
  const stacks = [...ci.files.map((file) => `CI (${file})`), ...files.stacks];
  const fromBoth = { stacks, services, leftOut, folders: [...ci.folders, ...files.folders], ci: ci.tools };
  if (ci.lines.some(isTest))
    return { ...fromBoth, lines: [...missingSetup(ci, files), ...ci.lines], warnings };

  const refused = new Set(ci.refused.map(gist));
  const allowed = files.lines.filter((it) => isSetup(it) || !refused.has(gist(it.command)));
  const advice = [...warnings, ...files.warnings];
  if (files.lines.some(isTest) && !allowed.some(isTest))
    advice.push(
      "CI's tests are left out. No job starts without a test gate, so fill in a command that can run in a box.",
    );
  else if (allowed.some(isTest) && leftOut.length + ci.lines.length > 0)
    advice.push("No tests could be taken from CI, so the test gate is from the repository's other files.");
  const fits =
    !files.lines.some(isTest) || toolsIn(ci.lines).every((it) => toolsIn(files.lines).includes(it));
  if (ci.lines.length > 0 && fits) {
    const isNew = (it: DraftLine): boolean =>
      !ci.lines.some(
        ({ key, command }) =>
          (isSetup(it)
            ? key === "setup" &&
              toolsIn([it]).includes("node") &&
              /(?:npm|yarn|bun) (?:ci|install)(?! --global)/.test(command)
            : key === it.key) || command === it.command,
      );
    return { ...fromBoth, lines: [...ci.lines, ...allowed.filter(isNew)], warnings: advice };
  }
  const unfit = ci.files.map((file) => `${file}: Its checks need another toolchain than the tests.`);
  return { ...files, lines: allowed, leftOut: [...leftOut, ...unfit], warnings: advice };
}

/** CI's runner has a pip that may install anywhere. A box without an image for Python gets one in its own home. */
export function pipFor({ lines, ci }: Inferred, tools: Tools): DraftLine[] {
  const fromCi = ci
    ? lines.filter(({ command }) => /(?:^|&& |\n)(?:python3? -m )?pip3? install/.test(command))
    : [];
  if (fromCi.length === 0) return [];
  const version = ci?.versions.find((it) => it.tool === "python" && /^[\d.]+$/.test(it.version))?.version;
  const withUv = `uv venv --seed --allow-existing${version ? ` --python ${version}` : ""} ~/.local`;
  return [
    line(
      "setup",
      tools === "own" ? "python3 -m venv ~/.local" : withUv,
      "It gives CI's pip a place to install to.",
    ),
  ];
}
