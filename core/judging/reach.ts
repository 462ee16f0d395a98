import { folderOf, resolvePath } from "../formats/rule-imports.ts";
import { globCovers } from "../policy/glob.ts";
import { Makefile } from "./makefile.ts";
import { allPackages, filesRunBy, type Named, onlyReads, scriptRunner, valuesOf } from "./programs.ts";
import { commandsStartedBy, filesLoadedBy, isTooling } from "./references.ts";
import { isSettingsFile, nameMatcher, programFiles, scriptsOf } from "./settings.ts";
import { commandsIn } from "./shell-words.ts";
import { nameOf, type Snapshot } from "./snapshot.ts";
import { holdsTests, isInFixtures, isTestItself, isTestMaterial } from "./test-files.ts";

/** Stands for a folder that is only known when the command runs. */
const ANYWHERE = "**";
const installScripts = ["preinstall", "install", "postinstall", "prepublish", "prepare"];
const isFolderOption = (word: string): boolean =>
  /^(?:cd|pushd|-C|--(?:prefix|cwd|dir|directory))$/.test(word);
const isMakefile = nameMatcher("GNUmakefile [mM]akefile");
const isPackage = nameMatcher("package.json composer.json");

/** Settings in these folders belong to an example, and count only if a command names them. */
const isInExample = (path: string): boolean =>
  isInFixtures(path) ||
  /(?:^|\/)(?:examples?|samples?|demos?|templates?|docs?|website|bench(?:marks?)?)\//.test(path);

const addTo = (map: Map<string, Set<string>>, key: string, values: string[]): Set<string> =>
  map.set(key, new Set([...(map.get(key) ?? []), ...values])).get(key) ?? new Set();

/** Returns the folders that a script may be in after a `cd`, which may or may not have run. */
function afterMove(folders: string[], to: string): string[] {
  const next = to.includes("*") ? [ANYWHERE] : folders.flatMap((folder) => resolvePath(folder, to) ?? []);
  const all = [...new Set([...folders, ...next])].sort();
  // A script that calls itself from another folder would otherwise go on for ever.
  return all.includes(ANYWHERE) || all.length > 32 ? [ANYWHERE] : all;
}

/** Finds all that some commands run in one commit, by following them from script to script. */
export class Reach {
  /** The scripts and settings files that the commands reach. */
  readonly files = new Set<string>();
  /** Maps each package.json to those of its scripts that run. */
  readonly scripts = new Map<string, Set<string>>();
  /** The goals of each Makefile. An empty name is its default goal. */
  readonly goals = new Map<string, Set<string>>();
  readonly commands: string[][] = [];
  private readonly seen = new Set<string>();

  private constructor(private readonly tree: Snapshot) {}

  static async of(tree: Snapshot, commands: string[]): Promise<Reach> {
    const reach = new Reach(tree);
    for (const command of commands) await reach.script(command, [""]);
    return reach;
  }

  /** Adds the settings files that tools read by default, and the files that those load. */
  async withSettings(): Promise<this> {
    const settings = this.tree.paths((path) => isSettingsFile(path) && !isInExample(path));
    await this.tree.texts(settings);
    for (const path of settings) await this.settings(path);
    return this;
  }

  private isNew(...what: unknown[]): boolean {
    const { size } = this.seen;
    return this.seen.add(JSON.stringify(what)).size > size;
  }

  /** A path that starts with a variable, as in `$ROOT/check.sh`, may lie anywhere. */
  private find(written: string, folders: string[]): string[] {
    const [, variable, rest = ""] = /^(\*\/)?(?:\.\.?\/)*(.*)/s.exec(written) ?? [];
    if (!/[^*/.]/.test(rest)) return [];
    const patterns = folders.flatMap((folder) =>
      variable || folder === ANYWHERE ? `**/${rest}` : (resolvePath(folder, written) ?? []),
    );
    return patterns.flatMap((pattern) => {
      if (!/[*?{]/.test(pattern)) return this.tree.files.has(pattern) ? pattern : [];
      const name = nameOf(pattern);
      return this.tree.paths((path) => globCovers(name, nameOf(path)) && globCovers(pattern, path));
    });
  }

  private async script(text: string, from: string[]): Promise<void> {
    if (!this.isNew(text, from)) return;
    const commands = commandsIn(text);
    const folders = commands.flatMap((words) => valuesOf(words, isFolderOption)).reduce(afterMove, from);
    this.commands.push(...commands);
    for (const words of commands) if (!onlyReads.test(words[0] ?? "")) await this.command(words, folders);
  }

  private async command(words: string[], folders: string[]): Promise<void> {
    for (const [index, word] of words.entries()) {
      const program = nameOf(word);
      const rest = words.slice(index + 1);
      // A word may be a command itself, as in `sh -c "…"` and `concurrently "npm:lint"`.
      if (/\s|^npm:/.test(word) && (words.length > 1 || index > 0))
        await this.script(word.replace(/^npm:/, "npm run ").replace(/^\w+=/, ""), folders);
      if (scriptRunner.test(program)) await this.packageScripts([word, ...rest], folders);
      if (/^g?make$/.test(program)) await this.make(rest, folders);
      if (Object.hasOwn(programFiles, program) && this.isNew(program)) await this.programSettings(program);
    }
    for (const { path, as } of filesRunBy(words))
      for (const file of this.find(path, folders)) await this.file(file, as, folders);
  }

  private async file(path: string, as: Named["as"], folders: string[]): Promise<void> {
    if (as === "program" && this.tree.files.get(path)?.mode !== "100755") return;
    if (!this.isNew(path, as, folders)) return;
    const text = await this.tree.text(path);
    const isShell = as === "shell" || (text.startsWith("#!") ? /^#!.*sh\b/.test(text) : as === "program");
    // A test is skipped, since its base version judges the change anyway. A script that starts tests is not a test.
    const startsTests =
      isShell || isTooling(path) || (commandsStartedBy(text).length > 0 && !holdsTests(path, text));
    if (isTestItself(path, text) && !startsTests && !nameOf(path).startsWith("run")) return;
    this.files.add(path);
    if (isShell) return this.script(text, folders);
    for (const command of commandsStartedBy(text)) await this.script(command, folders);
    for (const loaded of filesLoadedBy(this.tree, path, text, /config|rc\b/.test(nameOf(path))))
      if (!isPackage(loaded)) await this.file(loaded, "file", folders);
  }

  private async settings(path: string): Promise<void> {
    this.files.add(path);
    const text = await this.tree.text(path);
    for (const loaded of filesLoadedBy(this.tree, path, text, true))
      if (!isPackage(loaded) && !isTestMaterial(loaded)) await this.file(loaded, "file", [folderOf(path)]);
  }

  /** A task runner's file is not parsed. Each of its lines is treated as a possible command. */
  private async programSettings(program: string): Promise<void> {
    const fits = nameMatcher(programFiles[program] ?? "");
    for (const path of this.tree.paths((it) => fits(it) && !isInExample(it))) {
      this.files.add(path);
      for (const line of (await this.tree.text(path)).split("\n"))
        if (/^[\s@-]+\w.*\s|\.sh\b/.test(line))
          await this.script(line.replace(/^[\s@-]*(?:\w+: )?/, ""), [folderOf(path)]);
    }
  }

  private async packageScripts(words: string[], folders: string[]): Promise<void> {
    const given = words.slice(1).filter((word) => !word.startsWith("-"));
    const installs = given.length === 0 || /^(?:ci|i|it|install.*|rebuild)$/.test(given[0] ?? "");
    const isWorkspace =
      this.tree.files.has("pnpm-workspace.yaml") ||
      (await this.tree.text("package.json")).includes('"workspaces"');
    const everywhere =
      folders.includes(ANYWHERE) || words.some((word) => allPackages.test(word)) || (installs && isWorkspace);
    const packages = this.tree.paths(
      (path) => isPackage(path) && (folders.includes(folderOf(path)) || (everywhere && !isInFixtures(path))),
    );
    const tests = /^(?:t|it|tst|install-test)$/.test(given[0] ?? "");
    const wanted = [...given, ...(installs ? installScripts : []), ...(tests ? ["test"] : [])];
    for (const path of packages) {
      const scripts = scriptsOf(await this.tree.text(path));
      const fits = (name: string): boolean =>
        wanted.some((it) => it === name || (it.includes("*") && globCovers(it, name)) || /^\/.+\/$/.test(it));
      const names = Object.keys(scripts).filter(
        (name) => fits(name) || fits(name.replace(/^(?:pre|post)/, "")),
      );
      this.files.add(path);
      addTo(this.scripts, path, names);
      for (const name of names)
        for (const script of [scripts[name]].flat()) await this.script(String(script), [folderOf(path)]);
    }
  }

  private async make(words: string[], folders: string[]): Promise<void> {
    const named = valuesOf(words, (word) => /^(?:-f|--file|--makefile)$/.test(word));
    const values = [...named, ...valuesOf(words, isFolderOption)];
    const given = words.filter((word) => !/^-|=|^\d+$/.test(word) && !values.includes(word));
    const paths = (named.length > 0 ? named : ["GNUmakefile", "makefile", "Makefile"]).flatMap((name) =>
      this.find(name, folders),
    );
    for (const path of paths) await this.makefile(path, given.length > 0 ? given : [""], folderOf(path));
  }

  private async makefile(path: string, given: string[], folder: string): Promise<void> {
    if (!this.isNew("make", path, given)) return;
    const text = await this.tree.text(path);
    const own = new Makefile(text);
    const included = own.includes.flatMap((name) => this.find(name.replace(/\$\(.*\)/, "*"), [folder]));
    // Rules in one file need targets and variables of the others.
    const all = new Makefile([text, ...(await this.tree.texts(included))].join("\n"));
    const goals = all.closure(new Set(given.map((goal) => goal || all.defaultGoal)));
    addTo(this.goals, path, [...given, ...goals]);
    for (const script of all.scripts(new Set(goals)))
      await this.script(script, [isMakefile(path) ? folder : ""]);
    for (const other of included) await this.makefile(other, [...new Set(goals)].sort(), folder);
  }
}
