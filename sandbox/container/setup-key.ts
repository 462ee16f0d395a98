import { createHash } from "node:crypto";
import { posix } from "node:path";
import picomatch from "picomatch";
import type { BoxSpec } from "../../core/contracts/box.ts";
import type { CommitCache } from "../git/cache.ts";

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
  git: ".gitmodules",
  versions: ".tool-versions mise.toml .nvmrc .node-version .python-version .ruby-version",
};

const isManifest = picomatch(
  [
    ...Object.values(manifests).flatMap((names) => names.split(" ").map((name) => `**/${name}`)),
    "**/requirements/*.txt",
  ],
  { dot: true },
);

/** Two commits with the same key can use the same prepared base. */
export async function setupKey(
  cache: CommitCache,
  spec: BoxSpec,
  imageId: string,
  commit: string,
  credentialNames: string[],
): Promise<string> {
  const hash = createHash("sha256").update(JSON.stringify([spec.project, imageId, spec.setup]));
  if (spec.setup.length > 0) {
    for (const name of credentialNames.toSorted()) hash.update(`credential ${name}\0`);
    // A script that a command names, as in `sh scripts/install.sh`, is as good as part of the command.
    const named = new Set(
      spec.setup.flatMap((command) => command.split(/[\s"';&|<>()=]+/)).map(posix.normalize),
    );
    for (const { path, type, id } of await cache.files(spec.project, commit)) {
      // An entry of type commit pins a submodule.
      if (type === "commit" || named.has(path) || isManifest(path)) hash.update(`${path}\0${id}\0`);
    }
  }
  return hash.digest("hex").slice(0, 32);
}
