import { recipeCommand } from "../../judging/makefile.ts";
import {
  documentsOf,
  entriesOf,
  get,
  joined,
  listOf,
  type Repository,
  Text,
  Unreadable,
  valueAt,
  type Yaml,
} from "./source.ts";

// What a recipe of just, or a task of Task, runs. What it depends on is given as a further call of that program.

function fileIn(repository: Repository, folder: string, names: string[]): string | undefined {
  return names.map((name) => joined(folder, name)).find(repository.has);
}

/** Without a name, it is the first recipe. */
export function justRecipe(repository: Repository, folder: string, name: string): string | undefined {
  const file = fileIn(repository, folder, ["justfile", "Justfile", ".justfile"]);
  const recipes = (file ? repository.text(file) : "").matchAll(
    /^@?([\w-]+)(?: [^:\n]*)?:(?!=)([^#\n]*).*((?:\n(?:[ \t].*)?)*)/gm,
  );
  const [, , needs = "", body] = [...recipes].find((it) => !name || it[1] === name) ?? [];
  const calls = (needs.replace(/"[^"]*"|'[^']*'/g, "").match(/[\w-]+/g) ?? []).map((it) => `just ${it}`);
  // A line that continues another may start with an option.
  const commands = (body ?? "")
    .replace(/\\\n\s*/g, " ")
    .split("\n")
    .map(recipeCommand);
  return body === undefined ? undefined : [...calls, ...commands].join("\n");
}

/** Task runs nothing from a broken file, and the proof then shows its error. */
function tasksIn(repository: Repository, file: string): [string, Yaml][] {
  try {
    return entriesOf(get(documentsOf(repository, file)[0], "tasks"));
  } catch (error) {
    if (error instanceof Unreadable) return [];
    throw error;
  }
}

export function taskCommands(repository: Repository, folder: string, name: string): string | undefined {
  const names = ["Taskfile", "taskfile", "Taskfile.dist"].flatMap((it) => [`${it}.yml`, `${it}.yaml`]);
  const file = fileIn(repository, folder, names);
  const tasks = file ? tasksIn(repository, file) : [];
  const [, task] = tasks.find(([key]) => key === (name || "default")) ?? [];
  const needs = listOf(get(task, "deps")).map((it) => (it instanceof Text ? it.value : valueAt(it, "task")));
  const commands = listOf(task instanceof Map ? (get(task, "cmds") ?? get(task, "cmd")) : task).map((it) =>
    it instanceof Text ? it.value : valueAt(it, "task") ? `task ${valueAt(it, "task")}` : valueAt(it, "cmd"),
  );
  return task && [...needs.map((it) => `task ${it}`), ...commands].join("\n");
}
