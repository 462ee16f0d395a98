import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { chooseImage } from "../../core/inference/image.ts";
import { filesToRead, inferManifest } from "../../core/inference/infer.ts";
import { rewritesFiles } from "../../core/inference/rewriting.ts";
import { IN_DEFAULT_IMAGE, versionOf } from "../../core/inference/toolchains.ts";
import { lackingProgram } from "../../core/policy/gates/toolchains.ts";

function infer(files, tools = "default image") {
  const paths = Object.keys(files).sort();
  const text = (path) => (typeof files[path] === "string" ? files[path] : JSON.stringify(files[path]));
  return inferManifest(paths, new Map(filesToRead(paths).map((path) => [path, text(path)])), tools);
}

function commandsOf(draft) {
  const { setup, validate } = loadManifest(draft.text).manifest;
  return [...setup, ...Object.entries(validate).map(([name, { command }]) => `${name}: ${command}`)];
}

const inCi = (commands, ci, tools = "default image") =>
  chooseImage({ paths: [], texts: new Map(), folders: [], tools, commands, ci: { versions: [], ...ci } });
const setUp = (tool, version) => ({ tool, version, source: "ci.yml:9" });

const scripts = (all) => ({ "package.json": { scripts: all } });
const node = scripts({ test: "jest" });
const withNode = (more) => ({ "package.json": { ...node["package.json"], ...more } });
const python = { "pyproject.toml": "", "test_a.py": "" };
const ruby = { Gemfile: "", Rakefile: "", "test/a_test.rb": "" };
const gradle = { "settings.gradle.kts": "", gradlew: "", "gradle/wrapper/gradle-wrapper.jar": "" };
const dotnet = { "Shop.sln": "", "tests/Shop.Tests/Shop.Tests.csproj": "" };
const phpunit = (more) => ({
  "composer.json": { "require-dev": { "phpunit/phpunit": "^11" }, ...more },
  "phpunit.xml.dist": "",
});

test.each([
  [
    "node",
    { v20: "20", "20.x": "20", "v20.11.1": "20.11.1", "lts/*": "24", "lts/Iron": "20", "lts/-1": "22" },
  ],
  ["node", { ">= 18": "24", "^20.11 || ^22": "22", ">=18 <21": "20", "^16.13": "16", "lts/what": null }],
  ["python", { "3.10": "3.10", "3.x": "3.13", ">=3.10": "3.13", ">=3.10,<3.13": "3.12", "~=3.11.2": "3.11" }],
  ["python", { "==3.12.*": "3.12", ">=3.14, !=3.14.1": "3.14", "pypy3.10": null }],
  ["go", { "1.22.x": "1.22", "^1.22": "1", stable: "1", "go1.23.4": "1.23.4", "1.24rc1": "1.24" }],
  ["rust", { stable: "1", "1.79.0": "1.79.0", "nightly-2025-01-01": "1" }],
  [
    "ruby",
    { "ruby-3.2.2": "3.2.2", "2.7.8p225": "2.7.8", "~> 3.2": "3.4", "~> 3.2.0": "3.2", "jruby-9.4": null },
  ],
  [
    "php",
    { "^8.2": "8.2", "8.3.4": "8.3", "^7.4|^8.0": "8.2", "~8.3": "8.3", ">=8.4": "8.4", "~7.3.0": "7.3" },
  ],
  [
    "java",
    { 1.8: "8", "11.0.2": "11", "21.0.2-tem": "21", "temurin-17.0.9+9": "17", "openjdk64-11.0.1": "11" },
  ],
  ["dotnet", { "8.0.x": "8.0", "6.x": "6.0", "8.0.1xx": "8.0", "10.0.100-rc.1.25451": "10.0" }],
  ["node", { "20; rm -rf /": null, "$(id)": null }],
])("versions of %s are read as people write them: %j", (tool, forms) => {
  expect(Object.fromEntries(Object.keys(forms).map((it) => [it, versionOf(tool, it)]))).toEqual(forms);
});

test.each([
  [".nvmrc", "# The servers' version\r\nv20\r\n", node, "node:20"],
  [".node-version", "22.11.0", withNode({ engines: { node: ">=18" } }), "node:22.11.0"],
  ["package.json", withNode({ engines: { node: "20.x" } })["package.json"], {}, "node:20"],
  ["package.json", withNode({ volta: { node: "18.20.4" } })["package.json"], {}, "node:18.20.4"],
  [".tool-versions", "terraform 1.9.0\nnodejs 20.18.0 system\n", node, "node:20.18.0"],
  ["mise.toml", '[tools]\nnode = { version = "22" }\n', node, "node:22"],
  [".python-version", "3.10\n", python, "python:3.10"],
  ["pyproject.toml", '[project]\nrequires-python = ">=3.9,<3.12"\n', python, "python:3.11"],
  ["go.mod", "module shop\n\ngo 1.23.0\n", {}, "golang:1.23"],
  ["go.mod", "go 1.23.0\n\ntoolchain go1.24.2\n", {}, "golang:1.24.2"],
  ["api/go.mod", "go 1.22\n", {}, "golang:1.22"],
  ["rust-toolchain.toml", '[toolchain]\nchannel = "1.81"\n', { "Cargo.toml": "" }, "rust:1.81"],
  ["rust-toolchain", "1.75.0", { "Cargo.toml": "" }, "rust:1.75.0"],
  [".ruby-version", "3.3.4", ruby, "ruby:3.3.4"],
  ["Gemfile", 'ruby ">= 3.1", "< 3.3"\n', ruby, "ruby:3.2"],
  ["composer.json", phpunit({ require: { php: "^8.3" } })["composer.json"], phpunit(), "cimg/php:8.3"],
  ["global.json", { sdk: { version: "8.0.204" } }, dotnet, "mcr.microsoft.com/dotnet/sdk:8.0.204"],
  [
    "global.json",
    { sdk: { version: "9.0.100", rollForward: "latestFeature" } },
    dotnet,
    "mcr.microsoft.com/dotnet/sdk:9.0",
  ],
  [".java-version", "17.0", gradle, "gradle:jdk17"],
  [".sdkmanrc", "java=25.0.1-tem\n", { "pom.xml": "" }, "maven:3-eclipse-temurin-25"],
  ["build.gradle.kts", "kotlin { jvmToolchain(17) }", gradle, "gradle:jdk17"],
  ["gradle/wrapper/gradle-wrapper.properties", "distributionUrl=gradle-6.9-bin.zip", gradle, "gradle:jdk11"],
  [".nvmrc", "20", { Makefile: "test:\n" }, "node:20"],
  [".devcontainer.json", { image: "example.com/dev:2" }, { ...node, ".nvmrc": "20" }, "example.com/dev:2"],
])("%s gives the image and its reason (%#)", (file, text, others, image) => {
  const files = { ...others, [file]: text };
  expect(infer(files)).toMatchObject({ image, imageReason: expect.stringContaining(file), warnings: [] });
  expect(infer(files, "own").image).toBeNull();
});

test.each([
  [{ ...node, ".nvmrc": "lts/*" }],
  [withNode({ engines: { node: ">=18" } })],
  [{ ...node, ".ruby-version": "3.3.4" }],
  [{ ...node, ...python, ".python-version": "3.11" }],
])("no image is offered where the default one will do (%#)", (files) => {
  expect(infer(files)).toMatchObject({ image: null, dockerfile: null, warnings: [] });
});

test("the default image has the Node that drafts count on", () => {
  const dockerfile = readFileSync("docker/box.Dockerfile", "utf8");
  expect(dockerfile).toContain(`NODE_IMAGE=node:${IN_DEFAULT_IMAGE.node}.`);
});

const DEVCONTAINER = ".devcontainer/devcontainer.json";

test.each([[{ build: { dockerfile: "Dockerfile" } }], [{ image: "node:22", containerEnv: { TZ: "UTC" } }]])(
  "a devcontainer.json with more than an image is offered itself, with what is not applied: %j",
  (more) => {
    const file = { ...more, postCreateCommand: "make" };
    expect(infer({ ...node, [DEVCONTAINER]: file, ".devcontainer/Dockerfile": "" })).toMatchObject({
      image: null,
      dockerfile: DEVCONTAINER,
      warnings: [expect.stringContaining("postCreateCommand")],
    });
  },
);

test.each([
  [{ dockerComposeFile: "compose.yaml" }, "Docker Compose"],
  ["{ image", "not valid JSON"],
  [{ build: { dockerfile: "Gone" } }, "not in the repository"],
  [
    { image: "mcr.microsoft.com/devcontainers/base:ubuntu", features: { "a/features/go:1": {} } },
    "features (go)",
  ],
  [{ image: "mcr.microsoft.com/devcontainers/go:1-1.21-bookworm" }, "go.mod needs 1.23"],
])("a devcontainer.json that cannot run the gates gives way to the pins: %j", (file, why) => {
  expect(infer({ "go.mod": "go 1.23\n", [DEVCONTAINER]: file })).toMatchObject({
    image: "golang:1.23",
    warnings: [expect.stringContaining(why)],
  });
});

test.each([
  [["npm test"], { versions: [setUp("node", "22.x")] }, "node:22"],
  [["make test"], { versions: [setUp("go", "")] }, "golang:1"],
  [["python -m pip install tox"], { versions: [setUp("python", "3.13")] }, "python:3.13"],
  [["npm test"], { image: { name: "node:20-alpine3.20", source: "ci.yml:9" } }, "node:20"],
  [["composer test"], { image: { name: "php:8.3-cli", source: "ci.yml:9" } }, "cimg/php:8.3"],
  [["./gradlew check"], { image: { name: "eclipse-temurin:17-jdk", source: "ci.yml:9" } }, "gradle:jdk17"],
  [["npm test"], { image: { name: "example.com/ci:3", source: "ci.yml:9" } }, "example.com/ci:3"],
])("CI's tools give an image that has git: %j, %j", (commands, ci, image) => {
  expect(inCi(commands, ci)).toMatchObject({ image, warnings: [] });
});

test.each([
  [() => infer({ ...ruby, ...node }), /need Ruby and Node.*FROM ruby:3.4 and adds Node.*--dockerfile/],
  [() => infer({ ...python, ...node, ".nvmrc": "20" }), /asks for Node 20.*has Python 3.13 and Node 24/],
  [() => infer({ ...node, ".nvmrc": "iojs" }), /"iojs" in .nvmrc is not understood/],
  [() => infer({ ...withNode({ packageManager: "yarn@4.1.0" }), ".nvmrc": "20" }), /corepack enable/],
  [() => inCi(["julia test.jl"], { versions: [setUp("julia", "1")] }), /ci.yml:9 sets up julia/],
  [() => inCi(["make"], { image: { name: "ubuntu:24.04", source: "ci.yml:9" } }), /has no git/],
])("where no image fits, the draft says why (%#)", (draft, warning) => {
  expect(draft()).toMatchObject({ image: null, warnings: [expect.stringMatching(warning)] });
});

test("a package manager is installed only where the box may lack it", () => {
  const pnpm = { ...withNode({ packageManager: "pnpm@9.1.0+sha512.ab" }), "pnpm-lock.yaml": "" };
  expect(commandsOf(infer(pnpm))[0]).toBe("pnpm install --frozen-lockfile");
  expect(commandsOf(infer({ ...pnpm, ".nvmrc": "20" }))[0]).toBe(
    'command -v pnpm || npm install --global --prefix ~/.local --globalconfig "$(npm config get globalconfig)" pnpm@9.1.0',
  );
  expect(inCi(["pnpm test"], { versions: [setUp("pnpm", "8")] }, "own").setup[0].command).toMatch(/pnpm@8$/);
  expect(inCi(["pipx install poetry", "poetry run pytest"], {}).setup).toEqual([]);
});

test.each([
  ["cd api && MAVEN_CONFIG= sh ./mvnw test", { program: "mvn", image: "maven:3-eclipse-temurin-21" }],
  ["bundle exec rspec", { program: "bundle", image: "ruby:3.4" }],
  ["npm run go && echo 'done; cargo next'", null],
])("what the default image lacks for %s is known", (command, lacking) => {
  expect(lackingProgram([command])).toEqual(lacking);
});

const rails = {
  Gemfile: 'gem "rspec-rails"\ngem "standard"\n# gem "rspec_junit_formatter"\n',
  ".standard.yml": "",
  "config/application.rb": "",
  "config/database.yml.sample": "",
  "db/schema.rb": "",
  "spec/models/cap_spec.rb": "",
};
const composer = "composer install --no-interaction --no-progress";
const frameworks = "<TargetFrameworks>net48;net8.0;net9.0</TargetFrameworks>";

test.each([
  [
    "Gradle",
    { ...gradle, "lib/src/test/A.java": "" },
    ["bash ./gradlew --no-daemon --quiet dependencies", "test: bash ./gradlew --no-daemon test"],
  ],
  [
    "Kotlin Multiplatform",
    { "build.gradle.kts": "", "core/src/commonTest/A.kt": "", "core/src/jvmMain/A.kt": "" },
    ["gradle --no-daemon --quiet dependencies", "test: gradle --no-daemon jvmTest"],
  ],
  [
    "Rails",
    rails,
    [
      "bundle install",
      "cp config/database.yml.sample config/database.yml",
      "lint: bundle exec standardrb",
      "test: RAILS_ENV=test bundle exec rails db:test:prepare && bundle exec rspec",
    ],
  ],
  ["a gem", ruby, ["bundle install", "test: bundle exec rake test"]],
  [
    "Laravel",
    { ...phpunit({ require: { "nunomaduro/collision": "^8" } }), artisan: "", ".env.example": "" },
    [
      composer,
      "cp .env.example .env && php artisan key:generate",
      "test: php artisan test --log-junit .git/junit.xml",
    ],
  ],
  [
    "a PHP library",
    { ...phpunit({ require: { "laravel/pint": "^1" } }), "pint.json": "" },
    [composer, "format: vendor/bin/pint --test", "test: vendor/bin/phpunit --log-junit .git/junit.xml"],
  ],
  [
    "a solution with apps, and a filter without them",
    {
      ...dotnet,
      "Shop.Web.slnf": "",
      "src/App/Platforms/iOS/Info.plist": "",
      "global.json": { test: { runner: "Microsoft.Testing.Platform" } },
    },
    [
      "dotnet restore Shop.Web.slnf",
      "build: dotnet build Shop.Web.slnf",
      "test: dotnet test --solution Shop.Web.slnf",
    ],
  ],
  [
    "a test project for several frameworks, without a solution",
    { "test/Shop/Shop.csproj": frameworks },
    ["dotnet restore test/Shop/Shop.csproj", "test: dotnet test --framework net9.0 test/Shop/Shop.csproj"],
  ],
])("%s is inferred, whatever tooling lies beside it", (_, files, commands) => {
  const strays = [
    {},
    { Makefile: "test:\n\tdocker compose run test\n" },
    scripts({ build: "vite build", lint: "eslint" }),
    scripts({ test: "markdownlint docs && prettier --check ." }),
    scripts({ test: "playwright test" }),
  ];
  for (const stray of strays) expect(commandsOf(infer({ ...files, ...stray }))).toEqual(commands);
});

test("a test script that is left out is named", () => {
  const { warnings } = infer({ ...ruby, ...scripts({ test: "playwright test" }) });
  expect(warnings).toEqual([expect.stringContaining("no gate for the test script in package.json")]);
});

test.each([
  [gradle, "**/build/test-results/*"],
  [phpunit(), ".git/junit.xml"],
  [{ ...rails, Gemfile: 'gem "rspec"\ngem "rspec_junit_formatter"\n' }, ".git/junit.xml"],
  [rails, undefined],
  [dotnet, undefined],
])("a report is proposed only if the runner can write it (%#)", (files, report) => {
  expect(loadManifest(infer(files).text).manifest.validate.test.report?.[0]).toBe(report);
});

test.each([
  [scripts({ lint: "eslint --fix .", test: "jest" })],
  [scripts({ lint: "run-p lint:*", "lint:js": "eslint", "lint:style": "prettier -w .", test: "jest" })],
  [
    {
      "package.json": { workspaces: ["web"], scripts: { lint: "npm run -w web lint", test: "jest" } },
      "web/package.json": { scripts: { lint: "biome check --write" } },
    },
  ],
  [{ Makefile: "lint: tidy\n\tvet\n\ntidy:\n\t@gofmt -l -w .\n\ntest:\n\t./t\n" }],
])("a check that rewrites files is no gate (%#)", (files) => {
  const draft = infer(files);
  expect(Object.keys(loadManifest(draft.text).manifest.validate)).toEqual(["test"]);
  expect(draft.warnings).toEqual([expect.stringContaining("rewrites files")]);
});

test("a formatter counts as rewriting unless it only checks", () => {
  const rewriting = ["ruff format app", "uv run black .", "cargo fmt --all", "rubocop -A", "jest -u"];
  const checking = [
    "ruff format app --check",
    "cargo fmt --all -- --check",
    "eslint --fix-dry-run .",
    "pip install black isort",
    "go fmt ./... && git diff --exit-code",
  ];
  expect([...rewriting, ...checking].filter(rewritesFiles)).toEqual(rewriting);
});

test("unit tests and the type check are found by what the scripts do", () => {
  const files = scripts({
    check: "tsc --noEmit",
    test: "jest",
    "test-unit": "jest unit",
    "test-e2e": "jest e2e",
  });
  expect(commandsOf(infer(files)).slice(1)).toEqual(["typecheck: npm run check", "test: npm run test-unit"]);
});
