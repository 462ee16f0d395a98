import { shellWord } from "../formats/shell.ts";
import { newestFramework } from "./pins.ts";
import { type Finding, type Folder, line, type Stack } from "./stack.ts";

const SOLUTION = /^[^/]+\.slnx?$/;
const TEST_PROJECT = /(^|\/)(tests?\/.*|[^/]*([tT]ests?|Specs)\b[^/]*)\.(cs|fs|vb)proj$/;
const MOST_PROJECTS = 12;

const shortest = (paths: string[]): string[] => paths.toSorted((a, b) => a.length - b.length).slice(0, 1);

/** What `dotnet` is given. It takes none by itself in a folder with several. */
function targetsOf({ paths }: Folder, hasApps: boolean): string[] {
  const solutions = paths.filter((path) => SOLUTION.test(path));
  const filters = paths.filter((path) => /^[^/]+\.slnf$/.test(path));
  if (solutions.length > 0) return shortest(hasApps && filters.length > 0 ? filters : solutions);
  // A solution further down makes its own folder the project.
  if (paths.some((path) => /\.slnx?$/.test(path))) return [];
  const projects = paths.filter((path) => /^((src|tests?)\/)?([^/]+\/)?[^/]+$/.test(path));
  return projects.filter((path) => TEST_PROJECT.test(path)).slice(0, MOST_PROJECTS);
}

/** The SDK's image has one runtime, so tests for several frameworks run on the newest, if they agree on that. */
function frameworkOption(folder: Folder): string {
  // Project files are read for the SDK's version.
  const texts = folder.paths.filter((path) => TEST_PROJECT.test(path)).map(folder.text);
  const [newest, ...others] = new Set(texts.flatMap((text) => newestFramework(text) ?? []));
  const hasSeveral = texts.some((text) => /<TargetFrameworks\b[^<]*;/.test(text));
  return hasSeveral && newest && others.length === 0 ? `--framework net${newest} ` : "";
}

function infer(folder: Folder): Finding | null {
  // MAUI apps need workloads that the SDK's image lacks. A solution filter is how a team leaves them out.
  const hasApps = folder.paths.some((path) => /\/Platforms\/(Android|iOS)\//.test(path));
  const targets = targetsOf(folder, hasApps);
  const [first] = targets;
  // Visual Studio keeps C++ projects in solutions too.
  if (!first || !folder.paths.some((path) => /\.(cs|fs|vb)proj$/.test(path))) return null;
  const isSolution = !first.endsWith("proj");
  const option = /"runner"\s*:\s*"Microsoft\.Testing\.Platform"/i.test(folder.text("global.json"))
    ? `--${isSolution ? "solution" : "project"} `
    : "";
  const each = (start: string): string => targets.map((target) => start + shellWord(target)).join(" && ");
  const tests =
    folder.paths.find((path) => TEST_PROJECT.test(path)) ??
    /[\w.]{0,80}Tests?\.(cs|fs|vb)proj/.exec(folder.text(first))?.[0];
  const lines = [
    line("setup", each("dotnet restore "), `${first} is ${isSolution ? "the solution" : "a project"}.`),
    ...(isSolution ? [line("build", each("dotnet build "), "It also builds what no test refers to.")] : []),
    ...(tests
      ? [
          line(
            "test",
            each(`dotnet test ${frameworkOption(folder)}${option}`),
            `There are test projects, such as ${tests}.`,
          ),
        ]
      : []),
  ];
  const doubt = !hasApps
    ? undefined
    : first.endsWith(".slnf")
      ? `The draft has no gate for the projects that ${first} leaves out, such as the MAUI apps.`
      : "MAUI apps need workloads that the SDK's image lacks. Name a solution filter without them.";
  return { name: ".NET", lines, untested: `${first} has no test project.`, doubt };
}

export const dotnet: Stack = { reads: /^(global\.json|[^/]+\.slnx?)$/, infer };
