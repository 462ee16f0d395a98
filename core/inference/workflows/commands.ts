// What a command is for, told from its words. Each pattern sees one command, as `plain` leaves it.

export type Kind =
  "install" | "prepare" | "build" | "typecheck" | "format" | "lint" | "test" | "check" | "other";

export const anyOf = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"));

/** Programs that only start another one. */
const WRAPPER = anyOf(
  /^(?:time|exec|nice|env|cross-env|xvfb-run|npx|pnpx|bunx|uvx|c8|nyc|timeout \S+|dotenv(?: -e \S+)* --) /,
  /^(?:uv|poetry|pdm|pipenv|pipx|pixi|rye) run |^(?:bundle|npm|pnpm|yarn|composer) (?:exec|dlx) |^go tool /,
  /^(?:python[\d.]*|coverage run)(?: -\S+)* -m |^coverage run |^(?:ba)?sh (?=(?:-\w+ )*[\w.]*[/.])|^php[\d.]* (?=\S*\/)/,
  /^(?:--(?:group|extra|with|python|package|project|directory|from)|-p) \S+ |^-\S* |^\w+=\S* /,
);

/** A command without the programs that only start it. */
export function unwrapped(words: string[]): string {
  let command = words.join(" ").slice(0, 2000);
  for (let found = WRAPPER.exec(command); found; found = WRAPPER.exec(command))
    command = command.slice(found[0].length);
  return command;
}

/** Also without the program's folder and version: `npx ./bin/jest@29 -i` is `jest -i`. */
export const plain = (command: string): string =>
  command
    // A script called `test` is not the shell's command of that name.
    .replace(/^\S*\/test(?= |$)/, "tests")
    .replace(/^\S*\//, "")
    .replace(/^(php)[\d.]+|^([\w.-]+)@\S+/, "$1$2");

export const NOISE = anyOf(
  // A box waits for its services by itself.
  /^(?:pg_isready|wait-for\S*|seq|nc -z\w*|(?:mysqladmin|redis-cli)(?: .*)? ping)(?: |$)/,
  /^(?:echo|printf|cat|ls|pwd|env|printenv|which|whoami|id|date|df|du|free|nproc|uname|tree|true|exit|sleep|:)(?: |$)/,
  /^\S+ (?:--?version|-V|-vV|version)(?: --?verbose)?$|^(?:node|npm|yarn|pnpm|ruby|php|gcc) -v$|^go env$|^dotnet --info$/,
  /^(?:pip[\d.]*|npm|uv pip) (?:list|ls|freeze)\b|^rustup show|^command -v |^git diff$|^git (?:log|status(?! -)|show)\b|^docker[ -]compose .*\b(?:down|logs|ps|stop)\b/,
);

export const INSTALL = anyOf(
  /^(?:npm|pnpm|yarn|bun)(?: -\S+| --(?:prefix|dir|cwd|filter) \S+){0,6} (?:ci|i|install|add|clean-install|config|global|set version)(?: |$)|^yarn(?: -\S+)*$|^corepack /,
  /^(?:pip[\d.]*|pipx|uv(?: pip| tool| python)?|poetry|pdm|pipenv|conda|gem|bundle|composer|deno|cpanm?|opam|luarocks)(?: -\S+| bin \S+){0,6} (?:install|sync|venv|config|update|require|add|self)\b|^(?:venv|virtualenv|ensurepip)\b|^bundle(?: -\S+)*$/,
  /^go (?:mod (?:download|verify)|get|install)\b|^cargo (?:fetch|install)\b|^rustup |^dotnet (?:tool |workload )?(?:restore|install)\b|^mvnw? .*dependency:(?:go-offline|resolve)/,
  /^mix (?:deps\.get|local\.)|^(?:dart|flutter) pub get|^swift package resolve|^cabal update|^(?:curl|wget|tar|unzip) /,
  /^(?:g?make|just|task)(?: -\S+)* (?:install|deps|dependencies|setup|bootstrap)[\w-]*$|^(?:install|setup|bootstrap)[\w.-]*(?: |$)/,
);

export const FILE_COMMAND = /^(?:cp|mv|mkdir|touch|ln|chmod|rm|sed) /;

const PREPARE = anyOf(
  FILE_COMMAND,
  /^(?:psql|mysql|createdb|git (?:config|submodule))(?: |$)/,
  /\b(?:db:(?:create|schema|migrate|setup|prepare|seed|push|test:prepare|generate)|migrat(?:e|ions?:\w+)|key:generate|ecto\.(?:create|setup)|alembic upgrade|prisma (?:generate|db)|collectstatic|compilemessages|codegen)\b/,
);

/** Test runners. A command that reaches one runs tests, whatever it is called. */
export const RUNNER = anyOf(
  /^(?:vitest|jest|mocha|ava|tap|jasmine|uvu|pytest|py\.test|unittest|rspec|phpunit|pest|paratest|gotestsum\S*|ctest|prove|bats)(?:\.[cm]?js)?(?: |$)|^(?:node|tsx) (?:.* --test\b|--test\b|\S*\/(?:jest|mocha|vitest))/,
  /^(?:go|bun|deno|dotnet|mix|swift|dart|flutter|stack|cabal|rails|sbt|meson|bazel|zig build|ng|react-scripts|(?:python[\d.]* )?manage\.py|php artisan) test\b|^cargo (?:\+\S+ )?(?:test|nextest run|llvm-cov|tarpaulin)\b(?!.*--no-run)/,
  /^mvnw? (?!.*(?:skipTests|test\.skip))(?:.* )?(?:test|verify|package|install)(?: |$)|^gradlew? (?!.*-x :?test)(?:.* )?(?:\S*:)?(?:build|check|test\w*|\w+Test)(?: |$)/,
  /^(?:tox|nox)\b(?!.*(?:lint|typ|mypy|doc|style|format|flake|ruff|pre-commit))/,
);

/** These name the tests, but only compile, list or skip them. */
const WITHOUT_TESTS = anyOf(
  /^(?:jest|vitest|mocha|pytest|rspec|phpunit|dotnet test|cargo|ctest)\b.* --(?:listTests|list-tests|collect-only|co|dry-run|no-run|show-only)(?: |$)|^vitest list/,
  /^go test .*(?<= )(?:-c|-list[ =]\S+|-run[ =](?:\^\$|NONE|xxx))(?: |$)/,
  /^mvnw? .*-D(?:skipTests|maven\.test\.skip)(?!=false)|^gradlew? (?:.* )?(?:-x|--exclude-task) :?test(?: |$)|^gradlew?(?: -\S+| clean| assemble)* \S*[tT]estClasses(?: -\S+)*$/,
);

/** The first that matches counts, so `typecheck:tests` is no test. */
const kinds: [Kind, RegExp][] = [
  [
    "typecheck",
    /\b(?:type-?check\w*|check[-:]types|types|typing|dts|mypy|pyright|phpstan|psalm|dialyzer|srb|svelte-check)\b|^(?:vue-)?tsc\b(?!.*(?:-b\b|--build))|^ty check/,
  ],
  [
    "format",
    /\b(?:format\w*|fmt|rustfmt|gofmt|gofumpt|goimports|prettier|black|isort|pint|php-cs-fixer|spotless\w*|dprint)\b/,
  ],
  [
    "lint",
    /lint|\b(?:jshint|clippy|vet|staticcheck|ruff|flake8|rubocop|standardrb|phpcs|biome|credo|checkstyle|detekt|shellcheck|brakeman|bandit|style|codespell|pre-commit)\b/,
  ],
  ["test", /(?:^|[^a-z])(?:(?:unit|run)?tests?|specs?)(?![a-z/])/],
  [
    "build",
    /\b(?:build|compile|assemble|package)\b|^(?:g?make|cmake|ninja|meson|configure|autogen\.sh|autoreconf)(?: -\S*| \d+| \*| \.+)*$|^(?:cmake|meson|configure) /,
  ],
];
const CHECK =
  /\b(?:check(?!out)|verify|validate|audit|analy[sz]e|security)|fail-under|^cargo doc|^git diff .*--(?:exit-code|quiet)/;

/** Options say how a command works and not what it is for, as in `--format json` and `-DskipTests`. */
const withoutOptions = (command: string): string => command.replace(/ -\S+/g, "");

const firstKind = (commands: string[]): Kind | undefined =>
  kinds.find(([, pattern]) =>
    commands.some((it) => pattern.test(/^(?:tox|nox) /.test(it) ? it : withoutOptions(it))),
  )?.[0];

/** By convention these run a project's tests, whatever else they do. */
export const WHOLE_CI =
  /^rake$|^g?make (?:-\S+ )*check$|(?:^|run |make |just |task |rake |composer )ci(?:\.sh)?$/;
const BUILT_IN = /^(?:test|\[|for|cd|export|set|break|continue|return|local)(?: |$)/;

/**
 * What a statement is for, from its own commands, those that it reaches through scripts, and its step's name.
 *
 * @example
 * kindOf(["pnpm run check"], ["tsc --noEmit"], ""); // "typecheck"
 */
export function kindOf(own: string[], reached: string[], name: string): Kind {
  const [said = [], behind = []] = [own, reached].map((all) =>
    all
      .filter((it) => !NOISE.test(it) && !BUILT_IN.test(it))
      .map((it) =>
        WITHOUT_TESTS.test(it)
          ? it.replace(/^(?:go|dotnet|cargo) \S+|^\S+|\S*test\S*/gi, "build")
          : it.replace(/\b(build|compile)[:_-]tests?\b/, "$1"),
      ),
  );
  const only = (commands: string[], ...patterns: RegExp[]): boolean =>
    commands.length > 0 && commands.every((it) => patterns.some((pattern) => pattern.test(it)));
  if (said.length === 0) return own.some((it) => BUILT_IN.test(it)) ? "other" : "prepare";
  if (only(said, INSTALL) || (said.length === 1 && only(behind, INSTALL))) return "install";
  if ([...said, ...behind].some((it) => RUNNER.test(it))) return "test";
  if (only(said, INSTALL, PREPARE) && !said.some((it) => /--check|migrate lint/.test(it))) return "prepare";
  const working = behind.filter((it) => !INSTALL.test(it) && !PREPARE.test(it));
  const isAllKnown = only(
    working,
    /^(?:npm|pnpm|yarn|bun|make) /,
    ...kinds.flatMap(([kind, pattern]) => (/test|build/.test(kind) ? [] : pattern)),
  );
  if (only(said, WHOLE_CI) && !isAllKnown) return "test";
  const kind = firstKind(said) ?? firstKind(working);
  if (kind) return kind;
  if (said.some((it) => CHECK.test(it)) || behind.some((it) => it.includes("fail-under"))) return "check";
  const title = name.toLowerCase();
  if (/^(?:install|download|fetch|restore)\b/.test(title)) return "install";
  if (/^(?:set ?up|prepare|create|copy|generate|migrate|load|seed|configure|init\w*|wait)\b/.test(title))
    return "prepare";
  return firstKind([title]) ?? (CHECK.test(title) ? "check" : "other");
}
