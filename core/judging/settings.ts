import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { type Json, objectOf } from "../formats/json.ts";
import { globMatcher } from "../policy/glob.ts";
import { nameOf, UNREAD } from "./snapshot.ts";

/** Files, in any folder, that tools read by default. */
const settingsFiles = {
  "test runners":
    "{vitest,vite,jest,playwright,cypress,karma,ava,wdio,web-test-runner}.{config,conf,workspace,projects}.* .mocharc* mocha.opts .taprc jasmine.{json,mjs} .nycrc* nyc.config.* .c8rc* node.config.json " +
    "conftest.py {.,}pytest.{ini,toml} tox.ini .coveragerc {site,user}customize.py *.pth " +
    ".rspec .simplecov phpunit*.xml* nextest.toml junit-platform.properties testng.xml *.runsettings dart_test.yaml",
  "linters and compilers":
    "eslint.config.* .eslintrc* .eslintignore biome.json{,c} .oxlintrc* .prettierrc* prettier.config.* .prettierignore .stylelintrc* stylelint.config.* .stylelintignore xo.config.* {.,}knip.* " +
    "{t,j}sconfig*.json .babelrc* babel.config.* .swcrc deno.json{,c} " +
    "{.,}ruff.toml .flake8 {.,}pylintrc {.,}mypy.ini pyrightconfig.json ty.toml .isort.cfg .bandit " +
    ".golangci.* staticcheck.conf {.,}clippy.toml {.,}rustfmt.toml .rubocop*.yml .standard.yml phpstan*.neon* psalm*.xml* {.,}phpcs.xml* " +
    "checkstyle*.xml detekt*.yml .clang-tidy .swiftlint.yml .credo.exs analysis_options.yaml .shellcheckrc .yamllint* .markdownlint*",
  "package managers":
    ".npmrc .yarnrc* .pnpmfile.* pnpm-workspace.yaml bunfig.toml pip.{conf,ini} {uv,poetry,pdm}.toml go.work gradle.properties {gradle,maven}-wrapper.* {maven,jvm}.config",
  "shared with a package's own details": "package.json composer.json pyproject.toml setup.cfg Cargo.toml",
};

/** Files that count once a gate runs their program. */
export const programFiles: Record<string, string> = {
  just: "{.,}[jJ]ustfile",
  task: "[tT]askfile*.{yml,yaml}",
  rake: "Rakefile *.rake",
  gulp: "[gG]ulpfile.*",
  grunt: "Gruntfile.*",
  invoke: "tasks.py",
  tox: "tox.{ini,toml}",
  nox: "noxfile.py",
  turbo: "turbo.json{,c}",
  nx: "nx.json project.json",
  lerna: "lerna.json",
  "pre-commit": ".pre-commit-config.yaml",
  bazel: ".bazelrc",
  mvn: "pom.xml",
  mvnw: "pom.xml",
  gradle: "*.gradle{,.kts}",
  gradlew: "*.gradle{,.kts}",
  cmake: "CMakeLists.txt CMakePresets.json *.cmake",
  meson: "meson.build",
  dotnet: "*.{cs,fs}proj Directory.Build.* *.sln",
};

export function nameMatcher(names: string): (path: string) => boolean {
  const fits = globMatcher(names.split(" "));
  return (path) => fits(nameOf(path));
}

const isNamedSettings = nameMatcher(Object.values(settingsFiles).join(" "));

export const isLinterSettings = nameMatcher(settingsFiles["linters and compilers"]);

export const isSettingsFile = (path: string): boolean =>
  isNamedSettings(path) || /(?:^|\/)\.(?:cargo|bundle)\/config(?:\.toml)?$/.test(path);

/** What the gates use. */
interface Used {
  /** The names of this file's scripts that the gates run. */
  scripts: Set<string>;
  /** Every word of the gates' commands. */
  words: Set<string>;
}

interface Format {
  parse(text: string): unknown;
  stringify(document: Json): string;
  /** Returns the paths of the keys that affect the gates. */
  keys(document: Json, used: Used): string[][];
}

const json = {
  parse: JSON.parse,
  stringify: (document: Json) => `${JSON.stringify(document, null, 2)}\n`,
};
const toml = { parse: parseToml, stringify: stringifyToml };
const dotted = (keys: string): string[][] => keys.split(" ").map((key) => key.split("."));
const under = (document: Json, key: string, fits: (name: string, value: unknown) => boolean): string[][] =>
  Object.entries(objectOf(document[key])).flatMap(([name, value]) =>
    fits(name, value) ? [[key, name]] : [],
  );

const packaging =
  /^(?:setuptools.*|poetry|hatch|flit|pdm|uv|maturin|bump.*|tbump|towncrier|cibuildwheel|commitizen|semantic_release)$/;

const formats: Record<string, Format> = {
  "package.json": {
    ...json,
    keys: (document, { scripts, words }) => [
      ...[...scripts].map((name) => ["scripts", name]),
      ...dotted(
        "jest mocha ava tap c8 nyc tsd eslintConfig eslintIgnore prettier stylelint xo standard babel knip wireit nx " +
          "config packageManager workspaces pnpm overrides resolutions",
      ),
      // Each of these keys could replace a program that a gate runs.
      ...under(document, "bin", (name) => words.has(name)),
      ...(typeof document.bin === "string" && words.has(nameOf(String(document.name))) ? [["bin"]] : []),
      ...["dependencies", "devDependencies", "optionalDependencies"].flatMap((key) =>
        under(
          document,
          key,
          (name, version) => words.has(name) && /^(?!catalog:|workspace:).*[:/]/.test(String(version)),
        ),
      ),
    ],
  },
  "composer.json": {
    ...json,
    keys: (_, { scripts }) => [...[...scripts].map((name) => ["scripts", name]), ["config"]],
  },
  "pyproject.toml": {
    ...toml,
    keys: (document, { words }) => [
      ...under(document, "tool", (name) => !packaging.test(name)),
      ...dotted(
        "project.entry-points.pytest11 tool.poetry.plugins.pytest11 tool.hatch.envs tool.pdm.scripts",
      ),
      ...dotted("tool.uv.index tool.uv.index-url tool.uv.override-dependencies tool.poetry.source"),
      ...[...words].flatMap((word) => [
        ["project", "scripts", word],
        ["tool", "uv", "sources", word],
      ]),
    ],
  },
  "Cargo.toml": {
    ...toml,
    keys: () =>
      dotted(
        "test lints patch profile.test profile.dev lib.test lib.doctest lib.harness package.autotests features.default " +
          "workspace.members workspace.default-members workspace.exclude workspace.lints",
      ),
  },
};

const linesWith = (pattern: RegExp) => (text: string) =>
  text.split("\n").filter((line) => pattern.test(line));
/** Splits a text into blocks that start at the left margin, each with the indented lines below it. */
const pieces = (text: string, start: RegExp): string[] => text.split(start).map((piece) => piece.trim());

/** Keeps hooks, automatic fixtures and top-level statements. A fixture that tests must ask for is left out. */
function conftestHooks(text: string): string[] {
  const all = pieces(
    text.replace(/^[ \t]*#.*\n?/gm, ""),
    /^(?=[^\s)\]}])(?!(?<=^(?:@.*|\))\n)(?:def |async |@))/m,
  );
  const isHook = (piece: string): boolean => /autouse|\bpytest_\w+\(/.test(piece);
  const counted = all.filter(
    (it) =>
      isHook(it) || !/^(?:$|(?:import|from) [^;]*$|@(?:\w+\.)?fixture\b|"""(?:(?!""")[\s\S])*"""$)/.test(it),
  );
  // Constants and helpers act only through a hook or a statement.
  return counted.every((it) => !isHook(it) && /^(?:def |async def |class |[A-Z_\d]+ *[:=][^;]*$)/.test(it))
    ? []
    : counted;
}

/** For files that are not compared key by key, these extract the part of the text that affects the gates. */
const extracts: [name: RegExp, extract: (text: string, used: Used) => string[]][] = [
  [
    /^tox\.ini$/,
    (text, { words }) =>
      words.has("tox") ? [text] : pieces(text, /^(?=\[)/m).filter((it) => /^\[(?!tox|testenv|gh)/.test(it)),
  ],
  [
    /^setup\.cfg$/,
    (text) =>
      pieces(text, /^(?=\[)/m).filter((it) =>
        /^\[(?!metadata|options|bdist|sdist|egg_info|bump)|pytest11/.test(it),
      ),
  ],
  [/^conftest\.py$/, conftestHooks],
  [
    /^pom\.xml$/,
    (text) => [
      text.replace(
        /<!--[\s\S]*?-->|<(dependencies|version|description|[\w.-]+\.version)>[\s\S]*?<\/\1>|\s+/g,
        "",
      ),
    ],
  ],
  [
    /\.gradle(?:\.kts)?$/,
    linesWith(/^(?!\s*(?:$|\/\/|version\b|description\b|\w*(?:[iI]mplementation|[aA]pi|Only)\b))/),
  ],
  [
    /\.(?:cs|fs)proj$/,
    linesWith(
      /^(?!\s*(?:$|<(?:PackageReference|ProjectReference|Compile Include|\w*Version>|Description>|\/?ItemGroup>)))/,
    ),
  ],
  [/^CMakeLists\.txt$|^meson\.build$/, linesWith(/test|option|flags|subdir|return|\b(?:if|else|endif)\b/i)],
];

const valueAt = (document: Json, key: string[]): unknown =>
  key.reduce<unknown>(
    (value, name) => (Object.hasOwn(objectOf(value), name) ? objectOf(value)[name] : undefined),
    document,
  );

/** Returns null if a version cannot be parsed. A missing file counts as empty. */
function parsed(format: Pick<Format, "parse">, texts: string[]): Json[] | null {
  try {
    return texts.map((text) => (text === "" ? {} : objectOf(format.parse(text))));
  } catch {
    return null;
  }
}

export const packageOf = (text: string): Json | null => parsed(json, [text])?.[0] ?? null;
export const scriptsOf = (text: string): Json => objectOf(packageOf(text)?.scripts);

const canonical = (value: unknown): string | undefined =>
  JSON.stringify(value, (_, it) =>
    it === objectOf(it) && !Array.isArray(it)
      ? Object.fromEntries(Object.entries(it).sort(([a], [b]) => (a < b ? -1 : 1)))
      : it,
  );

export interface SettingsChange {
  /** The keys that changed, where the file has any. */
  keys: string[];
  /** The new file with the old values of those keys. If this is missing, the whole old file is restored. */
  undone?: string;
}

/** Returns null if nothing that affects the gates differs between the two versions of a file. */
export function settingsChange(
  path: string,
  before: string,
  after: string,
  used: Used,
): SettingsChange | null {
  if (before.startsWith(UNREAD) || after.startsWith(UNREAD)) return { keys: [] };
  const name = nameOf(path);
  const format = Object.hasOwn(formats, name) ? formats[name] : undefined;
  const [old, now] = (format && parsed(format, [before, after])) ?? [];
  if (!format || !old || !now) {
    const extract = extracts.find(([pattern]) => pattern.test(name))?.[1];
    return extract && extract(before, used).join("\n") === extract(after, used).join("\n")
      ? null
      : { keys: [] };
  }
  const changed = [...format.keys(old, used), ...format.keys(now, used)].filter(
    (key) => canonical(valueAt(old, key)) !== canonical(valueAt(now, key)),
  );
  if (changed.length === 0) return null;
  const keys = [...new Set(changed.map((key) => key.join(".")))];
  if (after === "") return { keys };
  for (const key of changed.filter((it) => !it.includes("__proto__"))) {
    const parent = key
      .slice(0, -1)
      .reduce((at, part) => Object.assign(at, { [part]: objectOf(at[part]) })[part] as Json, now);
    const value = valueAt(old, key);
    if (value === undefined) delete parent[key.at(-1) ?? ""];
    else parent[key.at(-1) ?? ""] = value;
  }
  return { keys, undone: format.stringify(now) };
}
