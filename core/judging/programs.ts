import { nameOf } from "./snapshot.ts";

// This file works out from a command's words which files it runs or takes its settings from.

const shell = /^(?:(?:ba|da|z|k|a)?sh|source|\.)$/;
const interpreter =
  /^(?:node|nodejs|tsx|ts-node|zx|jiti|vite-node|python[\d.]*|ruby|perl|php|lua|pwsh|elixir|Rscript)$/;
/** These take a script either after `run` or in place of `run`. */
const runner = /^(?:bun|deno|uv|go)$/;
/** These run the program that follows them. */
const wrapper =
  /^(?:env|exec|command|time|timeout|nice|nohup|xargs|xvfb-run|for|cross-env|dotenv|c8|nyc|npx|uv|poetry|bundle|pnpm|yarn)$/;
/** After one of these options, an interpreter's arguments are tests, source to check or code, and not a script. */
const noScript = /^(?:--test|--check|--eval|--print|-[cenpl]|-[a-z]*c)$/;
const takesValue =
  /^(?:--(?:require|import|loader|env-file|with|group|extra|python|rcfile)|-[rWXIo]|-e?u?x?o)$/;

const settingsFlag =
  /^--(?:config(?:-file)?|configuration|rcfile|project|require|import|(?:experimental-)?loader|(?:test-)?reporter|ignore-path|settings|preload|setup[\w-]*|env-file|file)$/;
const shortSettingsFlags: [flag: string, programs: RegExp][] = [
  [
    "-c",
    /^(?:jest|vitest|vite|eslint|pytest|playwright|phpunit|rubocop|golangci-lint|rollup|webpack|tox|yamllint)$/,
  ],
  ["-r", /^(?:node|tsx|ts-node|mocha|tape|uvu|ruby|rspec)$/],
  ["-p", /^(?:tsc|vue-tsc|tsgo|pyright)$/],
];

export const scriptRunner = /^(?:npm|pnpm|yarn|bun|composer|npm-run-all2?|run-[sp]|turbo|nx|lerna|--run)$/;
export const allPackages =
  /^(?:turbo|nx|lerna|workspaces?|-w|-ws|-r|-F|--(?:workspaces?|recursive|filter)(?:=.*)?)$/;
/** These only look at the files that they are given. */
export const onlyReads = /^(?:echo|printf|shellcheck|shfmt|chmod|grep|cat|ls|test|\[|git|rm|cp)$/;

/** The values of an option, written as `--name value` or `--name=value`. */
export const valuesOf = (words: string[], option: (word: string) => boolean): string[] =>
  words.flatMap((word, index) => {
    const [name = "", ...value] = word.split("=");
    if (!option(name)) return [];
    return value.length > 0 ? value.join("=") : (words[index + 1] ?? []);
  });

export interface Named {
  path: string;
  /** A `program` counts only if it is executable, and `shell` is read as a shell script whatever its name. */
  as: "program" | "shell" | "file";
}

function scriptAfter(program: string, words: string[]): Named[] {
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    const module = word === "-m" && words[index + 1]?.replaceAll(".", "/");
    if (module) return [`${module}.py`, `${module}/__main__.py`].map((path) => ({ path, as: "file" }));
    if (noScript.test(word) && !(shell.test(program) && word === "-e")) return [];
    if (takesValue.test(word)) index++;
    else if (!word.startsWith("-") && !(runner.test(program) && word === "run"))
      return [{ path: word, as: shell.test(program) ? "shell" : "file" }];
  }
  return [];
}

/**
 * The paths that a command may run or take its settings from. Those that it merely works on are not among them.
 *
 * @example
 * filesRunBy(["node", "--check", "app.js"]); // only the program, node
 */
export function filesRunBy(words: string[]): Named[] {
  const programs = words.map(nameOf);
  const [first = ""] = programs;
  const isSettings = (flag: string): boolean =>
    settingsFlag.test(flag) ||
    shortSettingsFlags.some(([short, users]) => short === flag && programs.some((it) => users.test(it)));
  return [
    ...(wrapper.test(first) ? words : words.slice(0, 1))
      .filter((word) => word.includes("/"))
      .map((path): Named => ({ path, as: "program" })),
    ...words.filter((word) => /\.(?:sh|bash)$/.test(word)).map((path): Named => ({ path, as: "shell" })),
    ...programs.flatMap((program, index) =>
      (shell.test(program) && (index === 0 || program.endsWith("sh"))) ||
      interpreter.test(program) ||
      runner.test(program)
        ? scriptAfter(program, words.slice(index + 1))
        : [],
    ),
    ...valuesOf(words, isSettings).map((path): Named => ({ path, as: "file" })),
  ];
}
