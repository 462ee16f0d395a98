import { folderOf, resolvePath } from "../formats/rule-imports.ts";
import { packageOf } from "./settings.ts";
import type { Snapshot } from "./snapshot.ts";

// This file finds what a tool's settings load, and what a script that is not shell imports or starts.

const toolingFolder = /^(?:[^/]+\/)*?(?:\.[\w-]+|scripts?|tools?|tooling|ci|hack|config|build-aux)\//;
const quoted = /"((?:[^"\\\n]|\\.){0,500})"|'((?:[^'\\\n]|\\.){0,500})'|`([^`\n]{0,500})`/g;
const imported = /(?:\bfrom|\bimport\(?|\brequire(?:_relative)?\(?)\s*["'](\.\.?\/[^"'\n]+)["']/g;
const pythonImport = /^\s*(?:from|import) \.?([\w.]+)/gm;
/** A setting whose value names code that the tool runs, or more settings. */
const loadingKey =
  /(?:setup|teardown|preset|extends?|environment|reporters?|runner|sequencer|resolver|transform|require|import(?!s)|plugins?)\w*["']?\s*[:=]\s*(\[[^\]]{0,2000}\]|\{[^}]{0,2000}\}|.{0,300})/gi;
const endings = ["", ...".js .mjs .cjs .ts .mts .json .py .rb /index.js /index.ts".split(" ")];

export const isTooling = (path: string): boolean => toolingFolder.test(path);

const stringsIn = (text: string): string[] =>
  [...text.matchAll(quoted)].map(([, a, b, c]) => a ?? b ?? c ?? "");

function locate(tree: Snapshot, from: string, written: string): string[] {
  const path = resolvePath(folderOf(from), written.replace(/^<rootDir>\//, ""));
  const candidates = [...endings.map((ending) => path + ending), path?.replace(/js$/, "ts") ?? ""];
  return path ? candidates.filter((it) => tree.files.has(it)).slice(0, 1) : [];
}

/** `import` and `require` among the entry points name the product, and `eslint-plugin-x` among the dependencies is no setting. */
const loadsNoFile = /^(?:exports|imports|publishConfig|(?:dev|peer|optional)?dependencies)$/i;

/** The part of a file that may name what a tool loads. Each key of a package.json gets a line, where its value ends. */
function settingsIn(path: string, text: string): string {
  const document = path.endsWith("package.json") ? packageOf(text) : null;
  if (!document) return text;
  return Object.entries(document)
    .flatMap(([key, value]) => (loadsNoFile.test(key) ? [] : JSON.stringify({ [key]: value })))
    .join("\n");
}

/** A script also imports the code that it checks, so only imports that stay among the project's tools count. */
export function filesLoadedBy(tree: Snapshot, path: string, text: string, isSettings: boolean): string[] {
  const imports = path.endsWith(".py")
    ? [...text.matchAll(pythonImport)].map(([, name = ""]) => `${name.replaceAll(".", "/")}.py`)
    : [...text.matchAll(imported)].map(([, name = ""]) => name);
  const isBeside = (other: string): boolean =>
    isSettings && !path.endsWith(".py") && folderOf(other) === folderOf(path);
  const named = isSettings
    ? [...settingsIn(path, text).matchAll(loadingKey)].flatMap(([, value = ""]) => [
        ...stringsIn(value),
        value.trim(),
      ])
    : [];
  return [
    ...imports.flatMap((name) => locate(tree, path, name)).filter((it) => isTooling(it) || isBeside(it)),
    ...named.filter((name) => /[./]/.test(name)).flatMap((name) => locate(tree, path, name)),
  ];
}

/** Guesses the commands that a script may start, by joining the strings on each line. */
export const commandsStartedBy = (text: string): string[] =>
  /child_process|subprocess|execa|\bzx\b|\bsystem\b|\bsession\.run\b|\bsh ["']/.test(text)
    ? text.split("\n").flatMap((line) => (line.match(imported) ? [] : stringsIn(line).join(" ") || []))
    : [];
