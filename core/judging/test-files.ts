import { isTestFile } from "../policy/paths.ts";
import { nameOf } from "./snapshot.ts";

const fixtureFolder =
  /(?:^|\/)(?:_{0,2}(?:(?:test[-_]?)?fixtures?|snapshots?|mocks?|image_snapshots)_{0,2}|test[-_]?(?:data|cases|utils?|helpers?|support)|goldens?|baselines?|cassettes|tap-snapshots|[^/]+[-.]snapshots?)\//i;
const fixtureName =
  /\.(?:snap|snapshot|ambr|golden|expected)$|\.(?:approved|verified|snap)\.\w+$|\.env\.test/;
const expectedOutput = /(?:^|[-_./])(?:expected|golden)(?![a-z])/i;
const data = /\.(?:json[cl5]?|ndjson|ya?ml|toml|xml|csv|tsv|txt|out|html|sql|dat|bin|svg|png)$/i;

/** How a file in an unusual place shows that it holds tests. */
const testCode: [extension: RegExp, sign: RegExp][] = [
  [
    /\.[cm]?[jt]sx?$/,
    /(?:from|require\()\s?["'](?:node:test|vitest|bun:test|@jest\/globals|@playwright\/test|ava|tape?|uvu|chai)["']|^(?:describe|it|test)(?:\.\w+)?\(\s*["'`]/m,
  ],
  [/\.py$/, /^class \w+\([\w.]*TestCase\):|^(?:async )?def test_\w*\((?=[\s\S]*\bassert\b)/m],
];

export const isInFixtures = (path: string): boolean => fixtureFolder.test(path);
export const isData = (path: string): boolean => data.test(path);

/** By its path alone: a test, or a snapshot, fixture or helper of one. */
export const isTestMaterial = (path: string): boolean =>
  isTestFile(path) ||
  isInFixtures(path) ||
  fixtureName.test(path) ||
  (isData(path) && expectedOutput.test(path));

export const mayHoldTests = (path: string): boolean => testCode.some(([extension]) => extension.test(path));

export const holdsTests = (path: string, text: string): boolean =>
  !text.includes("import.meta.vitest") &&
  testCode.some(([extension, sign]) => extension.test(path) && sign.test(text));

/** Whether a file is a test itself, which its name or its text says, and not merely among tests. */
export const isTestItself = (path: string, text: string): boolean =>
  isTestFile(nameOf(path)) || holdsTests(path, text);

/** Rust and Vitest keep tests at the end of a source file. */
const inlineTests = /^(?:#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*mod \w+ \{|if \(import\.meta\.vitest\))/m;

export const mayHoldInlineTests = (path: string): boolean => /\.(?:rs|[cm]?[jt]sx?)$/.test(path);

export function splitInlineTests(text: string): { source: string; tests: string } {
  const start = inlineTests.exec(text)?.index ?? text.length;
  const length = /^\}.*\n?/m.exec(text.slice(start));
  const end = length ? start + length.index + length[0].length : text.length;
  return { source: text.slice(0, start) + text.slice(end), tests: text.slice(start, end) };
}
