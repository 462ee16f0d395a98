import { Reach } from "./reach.ts";
import { nameOf, type Snapshot } from "./snapshot.ts";

// A step that is not known to be harmless counts as a build. A wrong guess then costs time, and never a false pass.

/** These programs build nothing from a file's content, or only start commands that are checked themselves. */
const harmless =
  /^(?:echo|printf|true|false|:|test|\[|exit|set|export|cd|pwd|ls|mkdir|touch|ln|chmod|rm|sleep|date|which|command|dirname|for|curl|wget|apt-get|corepack|husky|lefthook|simple-git-hooks|pre-commit|patch-package|(?:ba|da)?sh|source|\.|.*\.sh)$/;
const copies = /^(?:cp|mv|cat|tee|sed|grep|tar|unzip)$/;
const packageManager =
  /^(?:npm|npx|pnpm|yarn|bun|pip[\d.]*|python[\d.]*|uvx?|poetry|pdm|pipenv|cargo|go|bundle|composer|mvnw?|dotnet|mix|playwright)$/;
const fetches =
  /^(?:ci|i|install|add|sync|venv|ensurepip|fetch|download|restore|config|deps\.get|dependency:go-offline|husky)$/;
/** Python's build plugins that take the project's version from its tags, even for an editable install. */
const versionFromTags =
  /setuptools.scm|hatch-vcs|versioneer|versioningit|dynamic-versioning|git-versioning|source\s*=\s*"scm"/;
const nativeSource = /^(?!(?:tests?|docs?|examples?)\/).*\.(?:pyx|c|cc|cpp|rs)$/;

/** Whether a package manager's command copies or compiles the project itself. An editable install only points to it. */
function installsProject(words: string[], tree: Snapshot): boolean {
  const has = (pattern: RegExp): boolean => words.some((word) => pattern.test(nameOf(word)));
  const isCopied = (word: string, index: number): boolean =>
    /^\.(?:$|[/[])/.test(word) &&
    words.slice(0, index).includes("install") &&
    !/^(?:-[erc]|--editable)$/.test(words[index - 1] ?? "");
  if (has(/^(?:--no-editable|setup\.py)$/) || (has(/^mvnw?$/) && has(/^install$/))) return true;
  if (has(/^(?:pip[\d.]*|cargo|go)$/) && words.some(isCopied)) return true;
  if (has(/^(?:pip[\d.]*|uv|poetry|pdm)$/)) return tree.paths((path) => nativeSource.test(path)).length > 0;
  return tree.files.has("binding.gyp");
}

function builds(words: string[], tree: Snapshot, scripts: string[]): boolean {
  const [program = "", ...rest] = words;
  const name = nameOf(program);
  if (name === "git") return rest.includes("describe") || rest.includes("tag");
  if (harmless.test(name) || (name === "env" && rest.length <= 1)) return false;
  if (/^g?make$/.test(name)) return !rest.some((goal) => /^(?:deps|setup|bootstrap)$/.test(goal));
  if (copies.test(name)) {
    const sources = rest
      .map((word) => word.replace(/^\.\/|\/$/g, ""))
      .filter((word) => !/\.env|example|sample/.test(word));
    const isTracked = (word: string): boolean =>
      tree.paths((path) => path === word || path.startsWith(`${word}/`)).length > 0;
    return sources.some((word) => word === "." || word.includes("*") || isTracked(word));
  }
  if (!packageManager.test(name)) return true;
  const given = rest.filter((word) => !word.startsWith("-"));
  const isKnown = given.length === 0 || given.some((word) => fetches.test(word) || scripts.includes(word));
  return !isKnown || installsProject(words, tree);
}

/**
 * Whether `setup` may make something out of the project's own source, as `pip install .` does, or `npm ci` with a
 * `prepare` script that compiles. Its result on the base must then not stand in for another commit's.
 */
export async function setupBuildsSource(tree: Snapshot, setup: string[]): Promise<boolean> {
  const reach = await Reach.of(tree, setup);
  const scripts = [...reach.scripts.values()].flatMap((names) => [...names]);
  if (reach.commands.some((words) => builds(words, tree, scripts))) return true;
  if (!reach.commands.flat().some((word) => /^(?:pip[\d.]*|uv|poetry|pdm)$/.test(nameOf(word)))) return false;
  const settings = await tree.texts(
    tree.paths((path) => /^(?:pyproject\.toml|setup\.(?:py|cfg))$/.test(nameOf(path))),
  );
  return settings.some((text) => versionFromTags.test(text));
}
