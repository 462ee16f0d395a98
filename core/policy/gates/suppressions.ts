import { isTestFile } from "../paths.ts";

interface Language {
  /** Extensions, or whole names for files that have none. */
  files: string;
  /**
   * These match anywhere in a line. If a pattern has a capture group, that is the marker and the rest is context. Every
   * repetition is bounded, because a line can be megabytes long.
   */
  markers: readonly RegExp[];
}

const languages: Record<string, Language> = {
  "JavaScript and TypeScript": {
    files: "js jsx mjs cjs ts tsx mts cts vue svelte astro html",
    markers: [
      /(?:\/\/|\*)\s{0,20}(@ts-(?:ignore|nocheck|expect-error)\b)/,
      /(?:\/\/|\/\*|<!--)\s{0,20}((?:es|ox)lint-disable|biome-ignore|tslint:disable|deno-lint-ignore)/,
      /(?:\/\/|\/\*|<!--)\s{0,20}(prettier-ignore|svelte-ignore|\$FlowFixMe|jshint ignore)/,
      /\b(?:istanbul|c8|v8) ignore\b|\bnode:coverage (?:disable|ignore)\b/,
      /(?<![\w.$])(?:it|test|describe|suite|context|specify)(?:\.\w{1,20}){0,2}\.(?:skip|only|skipIf|runIf|todo|fixme|fails|failing)\b/,
      /(?<![\w.$])(?:x(?:it|test|describe|context)|f(?:it|describe))(?=(?:\.each\b|\(\s{0,20}["'`]))/,
      /(?<![\w.$])(?:this\.skip(?=\(\s{0,20}[)"'`])|(?:t|ctx|tap|QUnit)\.(?:skip|only|todo)(?=\((?!\d))|Deno\.test\.(?:ignore|only)\b)/,
      /^\s{0,80}\{ ?((?:skip|only|todo): ?(?:true|process\.env))/,
      /\/\*\s{0,20}(eslint) [\w@/"-]{1,80}: ?"?(?:off|0)\b/,
      /\b(?:it|test|describe)\(.{1,200}[{,] ?((?:skip|only|todo): ?(?:true|process\.env|["'`]))/,
    ],
  },
  Styles: {
    files: "css scss sass less vue svelte",
    markers: [/\b(?:stylelint-disable|biome-ignore)/],
  },
  Python: {
    files: "py pyi pyx ipynb",
    markers: [
      /[#:]\s{0,20}((?:noqa|nosec)\b)/i,
      /#\s{0,20}((?:(?:type|pyright|ty|mypy): ?ignore|pylint: ?(?:disable|skip-file)|mypy: ?disable-error-code|pragma: no cover|pyre-(?:ignore|fixme)))/,
      /\bpytest\.(?:mark\.)?(?:skipif|skip|xfail|importorskip)\b|@mark\.(?:skipif|skip|xfail)\b/,
      /@(?:unittest\.)?(?:skip(?:If|Unless)?|expectedFailure)\b|\.skipTest\b|\bSkipTest\b/,
    ],
  },
  Go: {
    files: "go",
    markers: [
      /\/\/\s{0,20}((?:nolint|lint:(?:file-)?ignore|revive:disable|go:build ignore)\b)|#nosec\b/,
      /\b(?:t|b|tb|T\(\))\.Skip(?:f|Now)?(?=\()/,
      /(?<![\w.])[FXP](?:It|Describe|Context)(?=\(")/,
    ],
  },
  Rust: {
    files: "rs",
    markers: [/#!?\[(?:allow|expect|ignore)\b/, /cfg_attr\(.{1,100}, ?((?:allow|ignore)\b)/],
  },
  Ruby: {
    files: "rb rake erb",
    markers: [
      /\b(?:rubocop|standard): ?(?:disable|todo)\b|:nocov:/,
      /^\s{0,80}((?:x(?:it|describe|context|specify|scenario)|f(?:it|describe|context))(?=[ (]["'A-Z]))/,
      /^\s{0,80}((?:skip|pending)(?=\s{0,20}$|[ (]["']| if | unless ))/,
      /^\s{0,80}(?:it|describe|context)\b.{1,200}, ((?::(?:skip|focus)\b|(?:skip|focus):))/,
    ],
  },
  JVM: {
    files: "java kt kts scala groovy",
    markers: [
      /@(?:file:|org\.junit\.(?:jupiter\.api\.)?)?(?:Suppress(?:Warnings|FBWarnings|Lint)?|Disabled\w{0,40}|Ignore|nowarn)\b/,
      /\bNOPMD\b|\bCHECKSTYLE[:.]OFF\b|\bktlint-disable\b|\bscalastyle:(?:off|ignore)\b|\/\/ ?(noinspection\b)/,
      /@Test\(.{0,100}(enabled ?= ?false)/,
    ],
  },
  ".NET": {
    files: "cs fs vb razor cshtml csproj props",
    markers: [
      /#pragma warning disable|#nullable disable|#nowarn\b|<NoWarn>|\bReSharper disable\b/,
      /[[.,:] ?((?:SuppressMessage|ExcludeFromCodeCoverage)\b)|\[(?:Test\w{0,20}, ?)?Ignore\b|\bAssert\.(?:Ignore|Inconclusive)\b/,
      /\[(?:Fact|Theory)\(.{0,100}(Skip ?=)/,
    ],
  },
  "C and C++": {
    files: "c h cc cpp cxx hpp hh m mm cu",
    markers: [
      /\bNOLINT(?:NEXTLINE|BEGIN)?\b|\bcppcheck-suppress\b|\bLCOV_EXCL_(?:LINE|START)\b/,
      /#pragma (?:(?:GCC|clang) diagnostic ignored|warning ?\( ?(?:disable|suppress))/,
      /\bGTEST_SKIP\b|\bTEST(?:_[FP])?\(.{0,100}(DISABLED_)/,
    ],
  },
  PHP: {
    files: "php",
    markers: [
      /@phpstan-ignore|@psalm-suppress|\bphpcs:(?:ignore|disable)|@codeCoverageIgnore|@codingStandardsIgnore/,
      /\bmarkTest(?:Skipped|Incomplete)\b/,
    ],
  },
  Swift: {
    files: "swift",
    markers: [/\bswiftlint:disable\b|\bXCTSkip(?:If|Unless)?\b|\bXCTExpectFailure\b/],
  },
  Dart: { files: "dart", markers: [/\/\/ ?(ignore(?:_for_file)?:)|@Skip\b|\bskip: true\b/] },
  Elixir: { files: "ex exs", markers: [/\bcredo:disable|@(?:module|describe)?tag :?skip\b|@dialyzer\b/] },
  Lua: { files: "lua", markers: [/\bluacheck: ?ignore\b|@diagnostic disable\b/] },
  Shell: { files: "sh bash zsh bats ksh", markers: [/\bshellcheck disable\b/] },
  Bats: { files: "bats", markers: [/^\s{0,80}(skip)(?=$| )/] },
  Infrastructure: {
    files: "tf hcl yml yaml dockerfile containerfile",
    markers: [
      /\b(?:tfsec|trivy):ignore\b|\btflint-ignore\b|\bcheckov:skip\b|\bhadolint ignore\b|\byamllint disable\b/,
      /#\s{0,20}((?:noqa|shellcheck disable)\b)/,
    ],
  },
  SQL: { files: "sql", markers: [/--\s{0,20}(noqa\b)/] },
};

const inAnyLanguage = [/(?:\/\/|\/\*|#|--)\s{0,20}((?:NOSONAR|nosemgrep|gitleaks:allow)\b)/];

const prose = new Set(
  "md mdx markdown rst txt adoc org tex csv tsv json lock snap svg po log map".split(" "),
);

const markersByExtension = new Map<string, RegExp[]>();
for (const { files, markers } of Object.values(languages)) {
  for (const extension of files.split(" ")) {
    markersByExtension.set(extension, [...(markersByExtension.get(extension) ?? inAnyLanguage), ...markers]);
  }
}

/** A file without an extension is a script in some language, or a Dockerfile, or a Gemfile. */
const scriptMarkers = [
  ...new Set(["sh", "py", "rb", "js", "yml"].flatMap((e) => markersByExtension.get(e) ?? [])),
];

function markersFor(path: string): readonly RegExp[] {
  const name = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
  const extension = name.slice(name.lastIndexOf(".") + 1);
  if (prose.has(extension) || /^(?:readme|changelog|changes|news|license|notice|todo)$/.test(name)) return [];
  const known = markersByExtension.get(extension) ?? markersByExtension.get(name.split(".")[0] ?? "");
  return known ?? (name.includes(".") ? inAnyLanguage : scriptMarkers);
}

/**
 * The marker with which an added line silences a checker, or skips or singles out a test.
 *
 * @example
 * suppressionIn("cart.test.ts", 'it.skip("adds up", () => {'); // "it.skip"
 */
export function suppressionIn(path: string, line: string): string | null {
  for (const marker of markersFor(path)) {
    const found = marker.exec(line);
    // In a test, that comment is how one asserts that a wrong use does not compile.
    if (found?.[1] === "@ts-expect-error" && isTestFile(path)) continue;
    if (found) return found[1] ?? found[0];
  }
  return null;
}
