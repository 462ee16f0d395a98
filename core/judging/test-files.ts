import { isTestFile } from "../policy/paths.ts";
import { nameOf } from "./snapshot.ts";

/** Folder names that only tests use. */
const fixtureFolder =
  /(?:^|\/)(?:__(?:\w*snapshots|mocks|fixtures)__|(?:test[-_]?)?fixtures?|test[-_]?(?:data|cases|utils?|helpers?|support)|tap-snapshots|[^/]+\.\w+-snapshots)\//i;
const fixtureName =
  /\.(?:snap|ambr|golden|expected)$|\.(?:approved|verified|snap|fixtures?|mocks?)\.\w+$|\.env\.test|(?:^|\/)(?:fixtures|test(?:ing)?[-_]?(?:data|cases|utils?|helpers?|support|setup)|setup[-_]?tests?)\.\w+$/i;
/** Names that suggest a fixture, but that a product's own files can have too. */
const fixtureLike =
  /(?:^|[-_./])(?:expected|goldens?|snapshots?|baselines?|mocks?|cassettes|specs?)(?![a-z])/i;
const code =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|swift|cs|php|c|cc|cpp|h|hpp|exs?|dart|lua|sh|bats|feature)$/;
const data = /\.(?:json[cl5]?|ndjson|ya?ml|toml|xml|csv|tsv|txt|out|html|sql|dat|bin|svg|png)$/i;

/** Patterns that show that a file holds tests, even in an unusual place. */
const testCode: [extension: RegExp, sign: RegExp][] = [
  [
    /\.[cm]?[jt]sx?$/,
    /(?:from|require\()\s?["'](?:node:test|vitest|bun:test|@jest\/globals|@playwright\/test|ava|tape?|uvu|chai)["']|^(?:describe|it|test)(?:\.\w+)?\(\s*["'`]/m,
  ],
  [/\.py$/, /^class \w+\([\w.]*TestCase\):|^(?:async )?def test_\w*\((?=[\s\S]*\bassert\b)/m],
];

export const isInFixtures = (path: string): boolean => fixtureFolder.test(path);
export const isData = (path: string): boolean => data.test(path);

export const isCode = (path: string): boolean => code.test(path);
export const looksLikeFixture = (path: string): boolean => !isCode(path) && fixtureLike.test(path);

/** Whether the path alone marks a test or its snapshot, fixture or helper. Data in `spec/` may describe an API. */
export const isTestMaterial = (path: string): boolean =>
  isTestFile(isCode(path) ? path : path.replace(/(^|\/)specs?\//, "$1")) ||
  isInFixtures(path) ||
  fixtureName.test(path);

export const mayHoldTests = (path: string): boolean => testCode.some(([extension]) => extension.test(path));

export const holdsTests = (path: string, text: string): boolean =>
  !text.includes("import.meta.vitest") &&
  testCode.some(([extension, sign]) => extension.test(path) && sign.test(text));

/** Whether a file is a test itself, going by its name or its text, and not just a file in a folder of tests. */
export const isTestItself = (path: string, text: string): boolean =>
  isTestFile(nameOf(path)) || holdsTests(path, text);

/** Rust and Vitest keep tests inside source files. Each starts at the left margin, and ends there or on its own line. */
const inlineTests =
  /^(?:(?:#\[.*\]\n){0,9}#\[(?:cfg\(test\)|(?:\w+::)?test\b[^\]\n]*)\]\s*(?:#\[.*\]\s*){0,9}|(?=if \(import\.meta\.vitest\)))(?:.*[;}][ \t]*$|[\s\S]*?^\}.*)\n?/gm;

export const mayHoldInlineTests = (path: string): boolean => /\.(?:rs|[cm]?[jt]sx?)$/.test(path);

export const splitInlineTests = (text: string): { source: string; tests: string } => ({
  source: text.replace(inlineTests, ""),
  tests: (text.match(inlineTests) ?? []).join(""),
});
