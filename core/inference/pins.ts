import { parse as parseToml } from "smol-toml";
import { type Json, objectOf, parseObject } from "../formats/json.ts";
import { plainText } from "../formats/text.ts";
import { allTools, type Tool, toolNamed } from "./toolchains.ts";

/** A tool's version, as a file of the repository asks for it. */
export interface Pin {
  tool: Tool;
  /** As it is written: `v20`, `lts/*`, `>=3.10`. Empty if the tool is only named. */
  version: string;
  /** Such as `.nvmrc` or `.github/workflows/ci.yml:14`. */
  source: string;
}

/** Gives the version that a file's text asks for. Anything but a text or a number means none. */
type Reader = (text: string, tool: Tool) => unknown;

function toml(text: string): Json {
  try {
    return parseToml(text);
  } catch {
    return {};
  }
}

const at = (value: unknown, path: string): unknown =>
  path.split(".").reduce((inner, key) => objectOf(inner)[key], value);
const firstLine: Reader = (text) => /^[ \t]*([^\s#]+)/m.exec(text)?.[1];
const matching =
  (pattern: RegExp): Reader =>
  (text) =>
    pattern.exec(text)?.[1];
const inJson =
  (...paths: string[]): Reader =>
  (text) =>
    paths.map((path) => at(parseObject(text), path)).find(Boolean);
const inToml =
  (...paths: string[]): Reader =>
  (text) =>
    paths.map((path) => at(toml(text), path)).find(Boolean);

const asdf: Reader = (text, tool) =>
  [...text.matchAll(/^([\w-]+)[ \t]+([^\s#]+)/gm)].find(([, name = ""]) => toolNamed(name) === tool)?.[2];

const mise: Reader = (text, tool) => {
  const entry = Object.entries(objectOf(toml(text).tools)).find(([name]) => toolNamed(name) === tool)?.[1];
  const [first] = [entry].flat();
  return objectOf(first).version ?? first;
};

/** The `go` line is the oldest Go that will do. Before 1.21 nothing enforced it, so it was seldom kept up. */
const goModule: Reader = (text) => {
  const minor = Number(/^go 1\.(\d+)/m.exec(text)?.[1]);
  return /^toolchain go([\d.]+)/m.exec(text)?.[1] ?? (minor >= 21 ? `1.${minor}` : null);
};

const gemfile: Reader = (text) =>
  /^ruby[ (]+((?:["'][^"'#\n]+["'](?:, *)?)+)/m.exec(text)?.[1]?.replace(/["']|, *$/g, "");

/** Unless it rolls forward that far, the SDK has to be of the very feature band that global.json names. */
const globalJson: Reader = (text) => {
  const version = /"version"\s*:\s*"([^"]+)"/.exec(/"sdk"\s*:[^}]*/.exec(text)?.[0] ?? "")?.[1];
  return /"rollForward"\s*:\s*"(latest)?(feature|minor|major)"/i.test(text)
    ? version?.split(".").slice(0, 2).join(".")
    : version;
};

/** The newest .NET that a project file targets, such as "9.0". */
export const newestFramework = (text: string): string | null => {
  const targets = text.match(/<TargetFrameworks?\b[^<]*/g)?.join() ?? "";
  const majors = [...targets.matchAll(/\bnet(\d+)\.0/g)].map(([, major]) => Number(major));
  return majors.length > 0 ? `${majors.reduce((a, b) => Math.max(a, b))}.0` : null;
};

/** Picks the oldest long-term JDK that builds the release in pom.xml, since old plugins fail on newer ones. */
const pom: Reader = (text) => {
  const named = /<(?:java\.version|(?:maven\.compiler\.)?(?:release|source))>\s*(?:1\.)?(\d+)\s*</.exec(text);
  if (!named) return null;
  const release = Number(named[1]);
  // Projects that still target 8 or 11 mostly test with libraries that need 17.
  return release < 8 ? 8 : ([17, 21, 25].find((it) => it >= release) ?? release);
};

/** Gradle itself needs 17 by now, and fetches or finds an older toolchain. */
const gradleToolchain: Reader = (text) => {
  const jdk = Number(/(?:JavaLanguageVersion\.of|jvmToolchain)\( *"?(\d+)/.exec(text)?.[1]);
  return jdk >= 17 ? jdk : null;
};

/** An old Gradle does not start on a newer JDK. */
const gradleWrapper: Reader = (text) => {
  const [, major, minor] = /gradle-(\d+)\.(\d+)/.exec(text) ?? [];
  const version = Number(major) * 100 + Number(minor);
  return version < 500 ? 8 : version < 703 ? 11 : version < 805 ? 17 : null;
};

/** For each tool, the first row that gives a version counts: exact versions come before ranges. */
const places: [file: RegExp, tool: Tool | "any", read: Reader][] = [
  [/^\.(nvmrc|node-version)$/, "node", firstLine],
  [/^\.python-version$/, "python", firstLine],
  [/^\.ruby-version$/, "ruby", firstLine],
  [/^\.go-version$/, "go", firstLine],
  [/^\.php-version$/, "php", firstLine],
  [/^\.swift-version$/, "swift", firstLine],
  [/^(\.github\/(workflows\/)?)?\.java-version$/, "java", firstLine],
  [/^\.sdkmanrc$/, "java", matching(/^java *= *(\S+)/m)],
  [/^rust-toolchain(\.toml)?$/, "rust", matching(/^(?:channel *= *["'])?([\w.-]+)(?:["']|$)/m)],
  [/^(\.?mise|\.config\/mise|\.?mise\/config|\.config\/mise\/config)\.toml$/, "any", mise],
  [/^\.tool-versions$/, "any", asdf],
  [/^package\.json$/, "node", inJson("volta.node", "engines.node")],
  [/^pyproject\.toml$/, "python", inToml("project.requires-python", "tool.poetry.dependencies.python")],
  [/^Pipfile$/, "python", inToml("requires.python_version")],
  [/^go\.work$/, "go", goModule],
  [/^go\.mod$/, "go", goModule],
  [/^Gemfile$/, "ruby", gemfile],
  [/^Gemfile\.lock$/, "ruby", matching(/^RUBY VERSION\n +ruby (\d+\.\d+)/m)],
  [/^[^/]+\.gemspec$/, "ruby", matching(/required_ruby_version *=[^"'\n]*["']([^"'\n]+)/)],
  [/^composer\.json$/, "php", inJson("config.platform.php", "require.php")],
  [/^global\.json$/, "dotnet", globalJson],
  // A library may target older releases than its tests, which have to run.
  [/^.*[tT]ests?\b.*\.[cf]sproj$/, "dotnet", newestFramework],
  [/^(Directory\.Build\.props|.*\.[cf]sproj)$/, "dotnet", newestFramework],
  [/^gradle\/gradle-daemon-jvm\.properties$/, "java", matching(/^toolchainVersion=(\d+)/m)],
  [/^(app\/|lib\/)?build\.gradle(\.kts)?$/, "java", gradleToolchain],
  [/^pom\.xml$/, "java", pom],
  [/^gradle\/wrapper\/gradle-wrapper\.properties$/, "java", gradleWrapper],
];

export const isPinFile = (path: string): boolean => places.some(([file]) => file.test(path));

/**
 * The versions that a repository pins. For each tool, the first one counts.
 *
 * @param folders Where its projects are, such as `api`. They are tried after the root.
 */
export function pinsIn(texts: Map<string, string>, folders: string[]): Pin[] {
  const pins: Pin[] = [];
  for (const prefix of new Set(["", ...folders.map((folder) => folder && `${folder}/`)]))
    for (const [file, only, read] of places)
      for (const [source, text] of texts) {
        if (!source.startsWith(prefix) || !file.test(source.slice(prefix.length))) continue;
        for (const tool of only === "any" ? allTools : [only]) {
          const version = read(plainText(text), tool);
          if (typeof version === "string" || typeof version === "number")
            pins.push({ tool, version: String(version), source });
        }
      }
  return pins;
}
