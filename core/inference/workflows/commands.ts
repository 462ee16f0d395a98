// What a command is for, told from its words. Each pattern sees one command, as `plain` leaves it.

export type Kind =
  "install" | "prepare" | "build" | "typecheck" | "format" | "lint" | "test" | "check" | "other";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

/** Programs that only start another one. */
const WRAPPER = anyOf(
  /^(?:time|exec|nice|env|cross-env|xvfb-run|npx|pnpx|bunx|uvx|c8|nyc|timeout \S+|dotenv(?: -e \S+)* --) /,
  /^(?:uv|poetry|pdm|pipenv|pipx|pixi|rye) run |^(?:bundle|npm|pnpm|yarn|composer) (?:exec|dlx) |^go tool /,
  /^(?:python[\d.]*|coverage run)(?: -\S+)* -m |^coverage run |^(?:ba)?sh (?=(?:-\w+ )*[\w.]*[/.])|^php (?=\S*\/)/,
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
  command.replace(/^\S*\//, "").replace(/^([\w.-]+)@\S+/, "$1");

export const NOISE = anyOf(
  /^(?:echo|printf|cat|ls|pwd|env|printenv|which|whoami|id|date|df|du|free|nproc|uname|tree|true|exit|sleep|:)(?: |$)/,
  /^\S+ (?:--?version|-V|-vV|version)(?: --?verbose)?$|^(?:node|npm|yarn|pnpm|ruby|php|gcc) -v$|^go env$|^dotnet --info$/,
  /^(?:pip[\d.]*|npm|uv pip) (?:list|ls|freeze)\b|^rustup show|^git (?:log|status|show)\b|^docker[ -]compose .*\b(?:down|logs|ps|stop)\b/,
);

const INSTALL = anyOf(
  /^(?:npm|pnpm|yarn|bun)(?: -\S+| --(?:prefix|dir|cwd|filter) \S+)* (?:ci|i|install|add|clean-install|config|global|set version)(?: |$)|^yarn(?: -\S+)*$|^corepack /,
  /^(?:pip[\d.]*|pipx|uv(?: pip| tool| python)?|poetry|pdm|pipenv|conda|gem|bundle|composer|deno|cpanm?|opam|luarocks)(?: -\S+)* (?:install|sync|venv|config|update|require|add|self)\b|^(?:venv|virtualenv|ensurepip)\b|^bundle(?: -\S+)*$/,
  /^go (?:mod (?:download|verify)|get|install)\b|^cargo (?:fetch|install)\b|^rustup |^dotnet (?:tool |workload )?(?:restore|install)\b|^mvnw? .*dependency:(?:go-offline|resolve)/,
  /^mix (?:deps\.get|local\.)|^(?:dart|flutter) pub get|^swift package resolve|^cabal update|^(?:curl|wget|tar|unzip) /,
  /^(?:g?make|just|task)(?: -\S+)* (?:install|deps|dependencies|setup|bootstrap)[\w-]*$|^(?:install|setup|bootstrap)[\w.-]*(?: |$)/,
);

const PREPARE = anyOf(
  /^(?:cp|mv|mkdir|touch|ln|chmod|rm|sed|psql|mysql|createdb|pg_isready|wait-(?:on|for)\S*|git (?:config|submodule))(?: |$)/,
  /\b(?:db:(?:create|schema|migrate|setup|prepare|seed|push|test:prepare|generate)|migrat(?:e|ions?:\w+)|key:generate|ecto\.(?:create|setup)|alembic upgrade|prisma (?:generate|db)|collectstatic|compilemessages|codegen)\b/,
);

/** Test runners. A command that reaches one runs tests, whatever it is called. */
export const RUNNER = anyOf(
  /^(?:vitest|jest|mocha|ava|tap|jasmine|uvu|pytest|py\.test|unittest|rspec|phpunit|pest|paratest|gotestsum|ctest|prove|bats)(?:\.[cm]?js)?(?: |$)|^(?:node|tsx) (?:.* --test\b|--test\b|\S*\/(?:jest|mocha|vitest))/,
  /^(?:go|bun|deno|dotnet|mix|swift|dart|flutter|stack|cabal|rails|sbt|meson|bazel|zig build|ng|react-scripts|(?:python[\d.]* )?manage\.py|php artisan) test\b|^cargo (?:\+\S+ )?(?:test|nextest run|llvm-cov|tarpaulin)\b(?!.*--no-run)/,
  /^mvnw? (?!.*(?:skipTests|test\.skip))(?:.* )?(?:test|verify|package|install)(?: |$)|^gradlew? (?!.*-x :?test)(?:.* )?(?:\S*:)?(?:build|check|test\w*|\w+Test)(?: |$)/,
  /^(?:tox|nox)\b(?!.*(?:lint|typ|mypy|doc|style|format|flake|ruff|pre-commit))/,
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
    /lint|\b(?:clippy|vet|staticcheck|ruff|flake8|rubocop|standardrb|phpcs|biome|credo|checkstyle|detekt|shellcheck|brakeman|bandit|style|codespell|pre-commit)\b/,
  ],
  ["test", /(?:^|[^a-z])(?:(?:unit|run)?tests?|specs?)(?![a-z/])/],
  [
    "build",
    /\b(?:build|compile|assemble|package)\b|^(?:g?make|cmake|ninja|meson|configure|autogen\.sh|autoreconf)(?: -\S*| \d+| \*| \.+)*$|^(?:cmake|meson|configure) /,
  ],
];
const CHECK =
  /\b(?:check|verify|validate|audit|analy[sz]e|security)|fail-under|^cargo doc|^git diff .*--(?:exit-code|quiet)/;

/** Options say how a command works and not what it is for, as in `--format json` and `-DskipTests`. */
const withoutOptions = (command: string): string => command.replace(/ -\S+/g, "");

const namedKind = (text: string): Kind | undefined => kinds.find(([, pattern]) => pattern.test(text))?.[0];

/**
 * What a statement is for, from its own commands, those that it reaches through scripts, and its step's name.
 *
 * @example
 * kindOf(["pnpm run check"], ["tsc --noEmit"], ""); // "typecheck"
 */
export function kindOf(own: string[], reached: string[], name: string): Kind {
  const said = own.filter((it) => !NOISE.test(it));
  if (said.length > 0 && said.every((it) => INSTALL.test(it))) return "install";
  if ([...said, ...reached].some((it) => RUNNER.test(it))) return "test";
  if (said.every((it) => INSTALL.test(it) || PREPARE.test(it)) && !said.some((it) => /--check|lint/.test(it)))
    return "prepare";
  const first = (commands: string[]): Kind | undefined =>
    kinds.find(([, pattern]) =>
      commands.some((it) => pattern.test(/^(?:tox|nox) /.test(it) ? it : withoutOptions(it))),
    )?.[0];
  const title = name.toLowerCase();
  const kind =
    first(said) ??
    first(
      reached.filter(
        (it) => !NOISE.test(it) && !INSTALL.test(it) && !PREPARE.test(it) && !/^(?:test|\[)/.test(it),
      ),
    );
  if (kind) return kind;
  if (said.some((it) => CHECK.test(it))) return "check";
  if (/^(?:install|download|fetch|restore)\b/.test(title)) return "install";
  if (/^(?:set ?up|prepare|create|copy|generate|migrate|load|seed|configure|init\w*|wait)\b/.test(title))
    return "prepare";
  return namedKind(title) ?? (CHECK.test(title) ? "check" : "other");
}

const DEPLOYS = anyOf(
  /^(?:git|docker|podman|gem|helm|(?:dotnet )?nuget)(?: -\S+| buildx?)* (?:push|login)\b|^git commit|^docker .*--push|^(?:terraform|tofu|pulumi) (?:apply|up|destroy)|^helm (?:upgrade|install)/,
  /^(?:twine upload|semantic-release|release-it|goreleaser(?! check)|kubectl|aws|gcloud|gsutil|az|vercel|netlify|flyctl|fly|heroku|surge|gh-pages|ansible-playbook|ssh|scp|sftp)(?: |$)|^rsync .*\S:/,
  /^curl (?!.*(?:localhost|127\.0\.0\.1))(?:.* )?(?:-X ?(?:POST|PUT)|-T|-d|-F|--data\S*|--upload-file|--form)(?: |$)/,
);
/** As a subcommand, or in the name of a script, target or task. */
const DEPLOYING_WORD = /^(?:[\w.:-]*[:_.-])?(?:deploy|publish|release|upload|ship|promote)(?:$|[:_.-]|[A-Z])/;

function deploys(command: string): boolean {
  if (DEPLOYS.test(command)) return true;
  if (
    INSTALL.test(command) ||
    NOISE.test(command) ||
    /migrate[ :]deploy|^(?:cp|mv|mkdir|rm|cd|test|grep|for|cmake|\[) /.test(command)
  )
    return false;
  if (RUNNER.test(command) && !/^(?:mvn|gradle|sbt)/.test(command)) return false;
  const words = command
    .replace(/ (?:-c|--(?:config\w*|profile|mode|preset|env|target|features)) \S+/g, "")
    .split(" ");
  // After an interpreter, the script's name counts without its folder.
  return words.some(
    (word) =>
      DEPLOYING_WORD.test(/\.\w{2,3}$/.test(word) ? word.replace(/.*\//, "") : word) &&
      !/^(?:test|lint|check|build)\b/.test(word),
  );
}

const REWRITES = anyOf(
  / --(?:fix|write|apply|auto-?correct(?:-all)?|in-place|update-?[sS]napshots?)(?: |=true|$)/,
  /^(?:prettier|gofmt|gofumpt|goimports|shfmt)(?: \S+)* -l?w\b|^(?:rubocop|standardrb)(?: \S+)* -[aA]\b|^(?:jest|vitest)(?: \S+)* -u\b|^clang-format(?: \S+)* -i\b/,
  /^(?:black|isort|ruff format|cargo (?:\+\S+ )?fmt|rustfmt|go fmt|go mod tidy|pint|php-cs-fixer fix|phpcbf|(?:dotnet|mix|dart) format|(?:terraform|tofu|deno|zig|dprint) fmt)(?= |$)(?!.*-(?:check|diff|test|dry-run|verify-no-changes|output[= ]none|c\b))/,
  /^(?:pre-commit|prek) run|\b(?:spotless:?[aA]pply|ktlintFormat)\b/,
);

export const BROWSER =
  /e2e|end-to-end|playwright|cypress|puppeteer|selenium|webdriver|\bwdio\b|nightwatch|testcafe|test:system|\bdusk\b|browser[ -]tests?|tests?[:_-]browser/i;

export interface Obstacle {
  why: string;
  /** Whether a command has it. */
  test(command: string): boolean;
}

const obstacle = (why: string, pattern: RegExp): Obstacle => ({
  why,
  test: (command) => pattern.test(command),
});

/** Why a command cannot be part of a manifest. */
export const obstacles = {
  reports: obstacle(
    "It sends a report to an outside service.",
    /^(?:codecov|coveralls|goveralls|php-coveralls|cc-test-reporter|sonar-scanner)\b|codecov\.io|\bsonar:sonar\b/,
  ),
  deploys: { why: "It deploys or publishes.", test: deploys },
  root: obstacle(
    "It needs root. If the gates need what it installs or starts, put that in the image or in a service.",
    /^(?:sudo|su|apt|apt-get|apt-key|add-apt-repository|dpkg|apk|yum|dnf|zypper|pacman|brew|snap|systemctl|service|sysctl|locale-gen|useradd|adduser|docker-php-ext-\w+|pecl)(?: |$)|^(?:cp|mv|ln|install|tar|curl|wget|chmod|mkdir|tee) .*[ =]\/(?:usr|etc|opt)\b|--install-dir=\/usr/,
  ),
  docker: obstacle(
    "It needs Docker, which a box has not.",
    /^(?:docker|docker-compose|podman|buildah|kind|minikube|cross) /,
  ),
  runner: obstacle("It needs the forge's own tools.", /^(?:gh|glab|tea) |^git (?:fetch|pull)\b/),
  rewrites: obstacle("It rewrites files, and a gate only checks.", REWRITES),
  browser: {
    why: "It is for browser tests, which need a browser in the image.",
    test: (command) =>
      BROWSER.test(command.replace(/ (?:--(?:exclude|ignore|skip)\S*|-m|-k)[ =](?:not )?\S+/g, "")) &&
      !/^(?:pip|uv|npm i|rm|mkdir|echo)/.test(command) &&
      !/^(?:typecheck|format|lint)$/.test(namedKind(withoutOptions(command)) ?? ""),
  },
} satisfies Record<string, Obstacle>;
