import type { Manifest } from "../contracts/projects/manifest.ts";
import { folderOf, resolvePath } from "../formats/rule-imports.ts";
import { shellWord } from "../formats/shell.ts";
import { imageFiles } from "../policy/boxes/image-files.ts";
import { gatesFor } from "../policy/gates/floor.ts";
import { isProtected, isTestFile } from "../policy/paths.ts";
import { Makefile } from "./makefile.ts";
import { Reach } from "./reach.ts";
import { changedRules } from "./rule-files.ts";
import { isLinterSettings, type SettingsChange, settingsChange } from "./settings.ts";
import { type Entry, nameOf } from "./snapshot.ts";
import { isData, isInFixtures, isTestItself, mayHoldInlineTests, splitInlineTests } from "./test-files.ts";
import { type Sides, testMaterial } from "./test-material.ts";

/** Maps each path to its new content: an entry that git has stored, a new text, or null to delete it. */
export type Edits = Map<string, Entry | string | null>;

interface Comparison {
  protectedPaths: string[];
  gateFiles: string[];
  ruleFiles: string[];
  /** The base's tests, snapshots and fixtures that were changed or deleted. */
  alteredTests: string[];
  /** Test files that are gone, or have nothing left in them. */
  deletedTests: string[];
  /** The tests, snapshots and fixtures that were added or changed. */
  writtenTests: string[];
  /** The edits that put the base's tests and settings back on the head. Empty if it has those already. */
  undo: Edits;
}

/** The product's entry point does not count as part of a gate, even if a smoke test starts it. */
const entryPoint =
  /^(?:(?:src|lib|bin|app|cmd\/[^/]+)\/)?(?:app|server|main|index|cli)\.\w+(?<!sh)$|\/__main__\.py$/;

const union = (a?: Set<string>, b?: Set<string>): Set<string> => new Set([...(a ?? []), ...(b ?? [])]);
const isBlank = (text: string): boolean =>
  text.replace(/\/\*[\s\S]*?\*\/|^\s*(?:\/\/|#).*/gm, "").trim() === "";

function commandsOf(manifest: Manifest): string[] {
  const gates = gatesFor(manifest, Object.keys(manifest.components)).map(({ command }) => command);
  // A variable can load a file, as NODE_OPTIONS does.
  const variables = Object.entries(manifest.env).map(([name, value]) =>
    name === "NODE_OPTIONS" ? `node ${value}` : `${name}=${shellWord(value)}`,
  );
  return [
    ...variables,
    ...manifest.setup,
    ...manifest.after_checkout,
    ...gates,
    manifest.test_inventory ?? "",
  ];
}

async function makefileChanged(
  { base, head }: Sides,
  path: string,
  goals: Set<string>,
  isAlone: boolean,
): Promise<boolean> {
  const [before, after] = await Promise.all(
    [base, head].map(async (tree) => {
      const makefile = new Makefile(await tree.text(path));
      const exists = (name: string): boolean => {
        const target = resolvePath(folderOf(path), name);
        return tree.paths((it) => it === target || it.startsWith(`${target}/`)).length > 0;
      };
      const relevantPart = makefile.relevantPart(goals, exists, isAlone);
      return JSON.stringify([tree.files.has(path), goals.has("") && makefile.defaultGoal, relevantPart]);
    }),
  );
  return before !== after;
}

/** Finds the changes to what the gates run, or to how they run. */
async function gateChanges(
  sides: Sides,
  changed: string[],
  manifest: Manifest,
  dockerfile: string | null,
): Promise<Map<string, SettingsChange>> {
  const { base, head } = sides;
  const before = await (await Reach.of(base, commandsOf(manifest))).withSettings();
  const after = await (await Reach.of(head, commandsOf(manifest))).withSettings();
  const words = new Set(
    [...before.commands, ...after.commands].flat().flatMap((word) => [word, nameOf(word)]),
  );
  const ofImage = await imageFiles(dockerfile, (path) => base.text(path));
  const found = new Map<string, SettingsChange>();
  for (const path of changed) {
    // A file that is committed under node_modules can replace an installed package or program.
    if (/(?:^|\/)node_modules\//.test(path) && !isInFixtures(path)) found.set(path, { keys: [] });
    if (found.has(path) || (!before.files.has(path) && !after.files.has(path) && !ofImage.includes(path)))
      continue;
    if (base.files.has(path) && entryPoint.test(path)) continue;
    // A linter's settings in a new folder loosen nothing that was checked before.
    const folder = `${folderOf(path)}/`;
    if (isLinterSettings(path) && folder !== "/" && base.paths((it) => it.startsWith(folder)).length === 0)
      continue;
    const scripts = union(before.scripts.get(path), after.scripts.get(path));
    const change = settingsChange(path, await base.text(path), await head.text(path), { scripts, words });
    if (change) found.set(path, change);
  }
  const makefiles = new Set([...before.goals.keys(), ...after.goals.keys()]);
  for (const path of makefiles) {
    const goals = union(before.goals.get(path), after.goals.get(path));
    if (await makefileChanged(sides, path, goals, makefiles.size === 1)) found.set(path, { keys: [] });
  }
  return found;
}

/** Restores a path from the base: the file itself, and the link that leads to it. */
function putBack({ base, head }: Sides, undo: Edits, path: string): void {
  const stored = base.files.get(path)?.path ?? (head.entries.has(path) ? path : head.files.get(path)?.path);
  for (const name of [path, stored ?? path]) {
    const [before, after] = [base.entries.get(name), head.entries.get(name)];
    if (before?.id !== after?.id || before?.mode !== after?.mode) undo.set(name, before ?? null);
  }
}

/** What a change does to the tests, commands and rules that it is judged by. */
export async function compare(
  sides: Sides,
  manifest: Manifest,
  dockerfile: string | null,
): Promise<Comparison> {
  const { base, head } = sides;
  const changed = base.differences(head);
  const gates = await gateChanges(sides, changed, manifest, dockerfile);
  const tests = await testMaterial(sides, changed);
  const alteredTests = tests.filter((path) => base.files.has(path));

  const undo: Edits = new Map();
  const isRedone = alteredTests.length > 0 || gates.size > 0;
  // Even if tests were only added, the old ones run without them, since a new test can affect others in its process.
  if (isRedone || base.paths(isTestFile).length > 0)
    for (const path of tests) if (isRedone || !isData(path)) putBack(sides, undo, path);
  for (const [path, { undone }] of gates) {
    if (undone === undefined) putBack(sides, undo, path);
    else undo.set(head.files.get(path)?.path ?? path, undone);
  }
  const sources = changed.filter(
    (path) => mayHoldInlineTests(path) && head.files.has(path) && !tests.includes(path),
  );
  const withInlineTests = await base.where(sources, (_, text) => splitInlineTests(text).tests !== "");
  for await (const [path, text] of head.each(withInlineTests)) {
    const [before, after] = [splitInlineTests(await base.text(path)).tests, splitInlineTests(text)];
    if (after.tests === before) continue;
    alteredTests.push(path);
    undo.set(head.files.get(path)?.path ?? path, `${after.source}\n${before}`);
  }

  const deletedTests: string[] = [];
  const stored = alteredTests.filter((path) => base.entries.has(path));
  const blank = await head.where(stored, (_, text) => isBlank(text));
  const emptied = new Set(
    await base.where(blank, (path, text) => isTestItself(path, text) && !isBlank(text)),
  );
  for (const path of stored) {
    // Data in a subfolder may be a case that a test finds by listing that folder, so deleting it deletes a test.
    const isLooseData = isData(path) && !folderOf(path).includes("/");
    if (emptied.has(path) || (isTestFile(path) && !isLooseData && !head.files.has(path)))
      deletedTests.push(path);
  }
  return {
    protectedPaths: changed.filter((path) => isProtected(path, manifest.protected_paths)),
    gateFiles: [...gates].map(([path, { keys }]) =>
      keys.length > 0 ? `${path} (${keys.join(", ")})` : path,
    ),
    ruleFiles: await changedRules(sides, changed, manifest),
    alteredTests,
    deletedTests,
    writtenTests: tests.filter((path) => head.entries.has(path)),
    undo,
  };
}
