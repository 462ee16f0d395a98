import { shellWord } from "../../formats/shell.ts";
import type { Tool } from "../toolchains.ts";

// What well-known actions do, as tools and shell commands.

/** Returns an action's input, or "". */
type Input = (name: string) => string;

interface Effect {
  tools?: Partial<Record<Tool, string>>;
  /** Commands that do the same as the action. */
  run?: (string | false)[];
  folder?: string;
}

const isOn = (value: string): boolean => !/^(?:false|null|)$/.test(value);
const words = (text: string): string[] => text.split(/[\s,]+/).filter(Boolean);
const sets =
  (tool: Tool, input = `${tool}-version`) =>
  (given: Input): Effect => ({ tools: { [tool]: given(input) } });

function rust(given: Input, ref: string): Effect {
  const [components, targets] = [given("components"), given("targets") || given("target")].map((it) =>
    words(it).map(shellWord).join(" "),
  ) as [string, string];
  return {
    tools: { rust: given("toolchain") || (/^(?:\d+\.\d|stable|beta|nightly)/.test(ref) ? ref : "") },
    run: [components && `rustup component add ${components}`, targets && `rustup target add ${targets}`],
  };
}

function golangci(given: Input, ref: string): Effect {
  const version = /^v\d[\w.]*$/.test(given("version")) ? given("version") : "latest";
  const isFirst = version === "latest" ? /^v[1-6]\b/.test(ref) : version.startsWith("v1");
  const program = `github.com/golangci/golangci-lint${isFirst ? "" : "/v2"}/cmd/golangci-lint@${version}`;
  return { run: [`go run ${program} run ${given("args")}`] };
}

const pinned = (name: string, version: string): string =>
  /^\d[\w.]*$/.test(version) ? `${name}@${version}` : name;

const actions: [name: RegExp, effect: (given: Input, ref: string) => Effect][] = [
  [/\/setup-node$/, sets("node")],
  [/\/setup-(?:python|pdm|uv)$/, sets("python")],
  [/\/setup-go$/, sets("go")],
  [/\/setup-java$/, sets("java")],
  [/\/setup-dotnet$/, sets("dotnet")],
  [/\/setup-php$/, sets("php")],
  [/\/setup-bun$/, (given) => ({ run: [`npm install --global ${pinned("bun", given("bun-version"))}`] })],
  [/\/setup-(?:beam|elixir)$/, sets("elixir")],
  [/\/setup-dart$/, sets("dart", "sdk")],
  [/\/setup-swift$/, sets("swift")],
  // The draft installs these where a command calls them.
  [/\/(?:install|setup|actions)-(?:poetry|deno|hatch)$/, () => ({})],
  [/\/(?:setup-)?rust-toolchain$|^actions-rs\/toolchain$/, rust],
  [
    /\/setup-ruby$/,
    (given) => ({
      tools: { ruby: given("ruby-version") },
      run: [isOn(given("bundler-cache")) && "bundle install"],
    }),
  ],
  [
    /^pnpm\/action-setup$/,
    (given) => ({
      run: [
        `npm install --global ${pinned("pnpm", given("version"))}`,
        isOn(given("run_install")) && "pnpm install",
      ],
    }),
  ],
  [
    /^ramsey\/composer-install$/,
    (given) => ({ run: [`composer install --no-interaction ${given("composer-options")}`] }),
  ],
  [/^actions-rs\/cargo$/, (given) => ({ run: [`cargo ${given("command")} ${given("args")}`] })],
  [/^actions-rs\/clippy-check$/, (given) => ({ run: [`cargo clippy ${given("args")}`] })],
  [/\/rustfmt$/, () => ({ run: ["cargo fmt --all --check"] })],
  [
    /^gradle\/(?:gradle-build-action|actions\/setup-gradle)$/,
    (given) => ({ run: [given("arguments") && `./gradlew ${words(given("arguments")).join(" ")}`] }),
  ],
  [/\/golangci-lint-action$/, golangci],
  [/\/staticcheck-action$/, () => ({ run: ["go run honnef.co/go/tools/cmd/staticcheck@latest ./..."] })],
  [
    /\/ruff-action$/,
    (given) => ({
      run: [`uvx ${pinned("ruff", given("version"))} ${given("args") || "check"} ${given("src")}`],
    }),
  ],
  [
    /^psf\/black$/,
    (given) => ({
      run: [
        `uvx ${pinned("black", given("version"))} ${given("options") || "--check --diff"} ${given("src") || "."}`,
      ],
    }),
  ],
  [/^pre-commit\/action$|\/prek-action$/, () => ({ run: ["pre-commit run --all-files"] })],
  [/\/retry(?:-action|\.action)?$/, (given) => ({ run: [given("command")] })],
  // A box is a checkout, and has no use for caches, kept files or the runner's upkeep.
  [
    /\/checkout$|cache|\/upload-artifact$|wrapper-validation|harden-runner|paths-filter|cpu-cores|free-disk|cancel-workflow|alls-green|problem-matcher/,
    () => ({}),
  ],
];

/** What an action such as `actions/setup-node@v4` does, or null if it is not known. */
export function effectOf(uses: string, given: Input): Effect | null {
  // Gitea and Forgejo also name an action by its address.
  const [name = "", ref = ""] = uses.replace(/^https?:\/\/[^/]+\//, "").split("@");
  const effect = actions.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1];
  return effect ? { folder: given("working-directory"), ...effect(given, ref) } : null;
}

export const DEPLOYING_ACTION =
  /deploy|publish|release|pages|login|credentials|\bauth\b|push|commit\b|autofix/i;

/** Actions that prepare something for later steps, unlike those that only report. */
export const PREPARING_ACTION =
  /setup|install|toolchain|download-artifact|-action-setup|nix|mise|conda|postgres|mysql|redis|mongo/i;
