import { LRUCache } from "lru-cache";
import { z } from "zod";
import { parseJson } from "../../formats/json.ts";
import { Makefile } from "../../judging/makefile.ts";
import { commandsIn } from "../../judging/shell-words.ts";
import { globMatcher } from "../../policy/glob.ts";
import { plain, unwrapped } from "./commands.ts";
import type { Variables } from "./job.ts";
import { justRecipe, taskCommands } from "./recipes.ts";
import { joined, type Repository } from "./source.ts";

/** What a shell statement runs. */
export interface Reach {
  own: string[];
  /** The commands behind its package scripts, make targets, recipes and shell scripts. */
  reached: string[];
  /** Every program on the way, with those that only start another and the interpreters of scripts. */
  programs: string[];
  /** The scripts on the way, each with the folder that it starts in. */
  scripts: { text: string; folder: string }[];
}

const MOST_SCRIPTS = 60;
const MOST_COMMANDS = 1000;
const LONGEST_FILE = 100_000;
/** Runs a script in every package of a workspace. */
const FOR_MEMBERS =
  /^(?!.*(?:--filter|-F|--scope| install))(?:turbo |lerna run|(?:npm|pnpm|yarn) (?:.* )?(?:-r|--recursive|--workspaces|workspaces) )/;
const scriptsShape = z.object({
  scripts: z.record(z.string(), z.union([z.string(), z.array(z.string())]).catch("")),
});

/** The scripts of a package.json or composer.json. */
export function scriptsIn(repository: Repository, file: string): Map<string, string> {
  const scripts = scriptsShape.safeParse(parseJson(repository.text(file))).data?.scripts ?? {};
  return new Map(Object.entries(scripts).map(([name, script]) => [name, [script].flat().join("\n")]));
}

/** The scripts that one command starts, each with the folder that it runs in. */
function started(repository: Repository, command: string, from: string): [script: string, folder: string][] {
  const elsewhere = / (?:-C|--prefix|--dir|--cwd|--directory)[ =](\S+)/.exec(command);
  const folder = joined(from, elsewhere?.[1] ?? "");
  const [program = "", ...rest] = command.replace(elsewhere?.[0] ?? "", "").split(" ");
  const names = rest.filter((word) => !/^-|=|^run(?:-script)?$/.test(word));
  const here = (scripts: (string | undefined)[]): [string, string][] =>
    scripts.flatMap((it) => (it ? [[it, folder]] : []));
  const packaged = (): Map<string, string> => scriptsIn(repository, joined(folder, "package.json"));
  const [name = ""] = names;
  if (FOR_MEMBERS.test(command))
    return repository.paths
      .filter(
        (path) => /^(?:[^/]+\/){1,2}package\.json$/.test(path) && !/^(?:examples?|tests?|e2e)\//.test(path),
      )
      .slice(0, MOST_SCRIPTS / 2)
      .flatMap((path) =>
        names
          .slice(0, 5)
          .map((it): [string, string] => [scriptsIn(repository, path).get(it) ?? "", joined(path, "..")]),
      )
      .filter(([script]) => script);
  if (/^(?:npm|pnpm|yarn|bun)$/.test(program) || (program === "node" && rest[0] === "--run")) {
    if (/^(?:install|ci|i|add)$/.test(name) && !rest.includes("run")) return [];
    const scripts = packaged();
    // Without a script of that name, all but npm start the program of that name.
    if (!scripts.has(name))
      return program === "npm" || !/^[a-z]/.test(rest[0] ?? "")
        ? []
        : here([rest.join(" ").replace(/^run /, "")]);
    return here([`pre${name}`, name, `post${name}`].map((it) => scripts.get(it)));
  }
  if (/^(?:run-[sp]|npm-run-all2?|concurrently)$/.test(program)) {
    const isNamed = globMatcher(names.slice(0, 20).map((it) => it.replace(/^npm:/, "")));
    return here([...packaged()].map(([key, script]) => (isNamed(key) ? script : undefined)));
  }
  if (program === "composer")
    return here([
      scriptsIn(repository, joined(folder, "composer.json"))
        .get(name)
        ?.replace(/^@php /gm, "php ")
        .replace(/^@/gm, "composer "),
    ]);
  if (/^g?make$/.test(program)) {
    const file = ["GNUmakefile", "makefile", "Makefile"].map((it) => joined(folder, it)).find(repository.has);
    const makefile = new Makefile(file ? repository.text(file) : "");
    return here(makefile.recipes(names.length > 0 ? names : [makefile.defaultGoal]));
  }
  if (program === "just" || program === "task") {
    const read = program === "just" ? justRecipe : taskCommands;
    return here((names.length > 0 ? names : [""]).map((it) => read(repository, folder, it)));
  }
  const path = joined(from, program);
  if (!/[/.]/.test(program) || /(?:mvnw|gradlew|configure)$/.test(program) || !repository.has(path))
    return [];
  const text = repository.text(path);
  const [, interpreter = /\.(?:ba)?sh$/.test(path) ? "sh" : ""] =
    /^#! ?(?:\S*\/env +)?(\S+)/.exec(text) ?? [];
  return [[/^(?:ba|da)?sh$/.test(plain(interpreter)) ? text : plain(interpreter), from]];
}

/** Many steps run the same scripts, which may be long. */
const parsed = new LRUCache<string, string[][]>({
  max: 200,
  memoMethod: (script) => commandsIn(script.slice(0, LONGEST_FILE)).slice(0, MOST_COMMANDS),
});

export function reachOf(repository: Repository, statement: string, folder: string, env: Variables): Reach {
  const reach: Reach = { own: [], reached: [], programs: [], scripts: [] };
  const filled = statement.replace(
    /\$\{?(\w+)\}?/g,
    (all, name) => /^[\w ./:=-]{1,200}$/.exec(env.get(name)?.value ?? "")?.[0] ?? all,
  );
  const queue: [string, string][] = [[filled, folder]];
  const seen = new Set<string>();
  for (const [index, [script, start]] of queue.entries()) {
    if (index > MOST_SCRIPTS || reach.reached.length > MOST_COMMANDS) break;
    reach.scripts.push({ text: script, folder: start });
    let from = start;
    for (const words of parsed.memo(script)) {
      const command = unwrapped(words);
      if (words[0] === "cd") from = joined(from, words[1] ?? "");
      if (words[0] === "env" && words.length === 2) continue;
      (index === 0 ? reach.own : reach.reached).push(plain(command));
      reach.programs.push(...[words[0] ?? "", command].map((it) => plain(it).replace(/ .*/s, "")));
      if (!seen.has(`${from}\0${command}`) && queue.length <= MOST_SCRIPTS)
        queue.push(...started(repository, command, from));
      seen.add(`${from}\0${command}`);
    }
  }
  return reach;
}
