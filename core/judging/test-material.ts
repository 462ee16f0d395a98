import { folderOf } from "../formats/rule-imports.ts";
import { isSettingsFile } from "./settings.ts";
import { nameOf, type Snapshot } from "./snapshot.ts";
import {
  holdsTests,
  isCode,
  isData,
  isTestItself,
  isTestMaterial,
  looksLikeFixture,
  mayHoldTests,
} from "./test-files.ts";

export interface Sides {
  base: Snapshot;
  head: Snapshot;
  /** Lists the files of the base or the head that contain any of these texts. */
  mentioning(texts: string[], side: "base" | "head"): Promise<string[]>;
}

/** Says whether tests mention a text, and whether the product does. Documents and tools' settings are neither. */
async function usersOf(
  sides: Sides,
  side: "base" | "head",
  texts: string[],
): Promise<{ tests: boolean; product: boolean }> {
  const found = texts.length > 0 ? await sides.mentioning(texts, side) : [];
  const users = found.filter(
    (path) => (isCode(path) && !isSettingsFile(path)) || nameOf(path) === "package.json",
  );
  const unnamed = users.filter((path) => !isTestMaterial(path));
  const product = await sides[side].where(unnamed, (path, text) => !holdsTests(path, text));
  return { tests: users.length > product.length, product: product.length > 0 };
}

/** Data is a fixture, wherever it lies, if tests name it or its folder and the product names neither. */
async function isFixture(sides: Sides, path: string): Promise<boolean> {
  const byName = await usersOf(sides, "base", [nameOf(path)]);
  if (byName.product || byName.tests) return !byName.product;
  const folder = nameOf(folderOf(path));
  const mentions = ['"', "'", "/"].flatMap((before) =>
    ['"', "'", "/"].map((after) => before + folder + after),
  );
  const byFolder = await usersOf(sides, "base", folder ? mentions : []);
  return !byFolder.product && (byFolder.tests || looksLikeFixture(path));
}

/** Code in a folder such as `src/fixtures/` is the product's own, if the product imports it. */
async function isImported(sides: Sides, side: "base" | "head", path: string): Promise<boolean> {
  if (/^(?:tests?|specs?|__tests__|e2e)\//.test(path) || !isCode(path)) return false;
  const name = path
    .replace(/\.\w+$/, "")
    .split("/")
    .slice(-2);
  return (await usersOf(sides, side, [name.join("/"), name.join(".")])).product;
}

/** Lists the changed files that are tests or their data. A file that the base has is judged by its version there. */
export async function testMaterial(sides: Sides, changed: string[]): Promise<string[]> {
  const { base, head } = sides;
  const code = changed.filter(mayHoldTests);
  const [old, added] = await Promise.all([
    base.where(
      code.filter((path) => base.files.has(path)),
      holdsTests,
    ),
    head.where(
      code.filter((path) => !base.files.has(path)),
      holdsTests,
    ),
  ]);
  const holdingTests = new Set([...old, ...added]);
  const found: string[] = [];
  for (const path of changed) {
    const side = base.files.has(path) ? "base" : "head";
    const counts =
      isTestItself(path, "") ||
      holdingTests.has(path) ||
      (isTestMaterial(path)
        ? !(await isImported(sides, side, path))
        : side === "base" &&
          (isData(path) || looksLikeFixture(path)) &&
          !isSettingsFile(path) &&
          (await isFixture(sides, path)));
    if (counts) found.push(path);
  }
  return found;
}
