import { globMatcher } from "../glob.ts";

/** Files, in any folder, that decide what a `setup` installs. */
const manifests = {
  node: "package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-*.yaml bun.lock* .npmrc .yarnrc* *.patch",
  deno: "deno.json deno.jsonc deno.lock",
  python:
    "pyproject.toml setup.py setup.cfg *requirements*.txt constraints*.txt uv.lock poetry.lock pdm.lock",
  pythonEnvironments: "Pipfile Pipfile.lock environment.yml environment.yaml pixi.toml pixi.lock",
  rust: "Cargo.toml Cargo.lock rust-toolchain*",
  go: "go.mod go.sum go.work go.work.sum",
  ruby: "Gemfile Gemfile.lock *.gemspec",
  php: "composer.json composer.lock",
  jvm: "pom.xml *.gradle *.gradle.kts gradle*.properties gradle.lockfile *.versions.toml *.sbt deps.edn",
  dotnet: "*.csproj *.fsproj Directory.*.props packages.lock.json global.json",
  elixir: "mix.exs mix.lock",
  dart: "pubspec.yaml pubspec.lock",
  swift: "Package.swift Package.resolved",
  cpp: "conanfile.* conan.lock vcpkg.json",
  git: ".gitmodules .gitattributes .lfsconfig",
  versions: ".tool-versions mise.toml .nvmrc .node-version .python-version .ruby-version",
};

const isManifestName = globMatcher(Object.values(manifests).join(" ").split(" "));
const isManifest = (path: string): boolean =>
  isManifestName(path.slice(path.lastIndexOf("/") + 1)) || /(?:^|\/)requirements\/[^/]*\.txt$/.test(path);

export interface TreeEntry {
  path: string;
  type: string;
  id: string;
}

/** Picks the entries of a commit's tree that the result of these setup commands depends on. */
export function setupFiles(commands: string[], tree: TreeEntry[]): TreeEntry[] {
  // A script that a command names, as in `sh scripts/install.sh`, counts as part of the command.
  const words = commands.flatMap((command) => command.split(/[\s"';&|<>()=]+/));
  const named = new Set(words.map((word) => word.replace(/\/+/g, "/").replace(/(?<=^|\/)(\.\/)+/g, "")));
  // An entry of type commit pins a submodule.
  return tree.filter(({ path, type }) => type === "commit" || named.has(path) || isManifest(path));
}
