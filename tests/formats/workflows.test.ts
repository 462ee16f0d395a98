import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { draftSchema } from "../../core/contracts/projects/onboarding.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { readAndInfer } from "../../core/inference/infer.ts";

const CI = ".github/workflows/ci.yml";

/** `§{ x }§` stands for an expression of GitHub's, whose own spelling a template would fill in. */
const textOf = (file) =>
  (typeof file === "string" ? file : JSON.stringify(file, null, 2)).replace(/§\{ (.*?) \}§/g, "$${{ $1 }}");

/** The draft, and its text as the factory reads it. */
async function infer(files, tools = "default image") {
  const draft = draftSchema.parse(
    await readAndInfer(Object.keys(files).sort(), (path) => textOf(files[path]), tools),
  );
  const { manifest, warnings } = loadManifest(draft.text);
  expect(warnings).toEqual([]);
  const gates = Object.fromEntries(Object.entries(manifest.validate).map(([name, it]) => [name, it.command]));
  return { ...draft, ...manifest, gates, left: draft.leftOut.join("\n") };
}

/** A job whose steps are commands, or steps as they are. */
const job = (steps, more = {}) => ({
  "runs-on": "ubuntu-latest",
  ...more,
  steps: [{ uses: "actions/checkout@v4" }, ...steps.map((it) => (typeof it === "string" ? { run: it } : it))],
});
const workflow = (jobs, more = {}) => stringify({ on: ["pull_request"], ...more, jobs }, { lineWidth: 0 });
const using = (uses, given = {}) => ({ uses, with: given });
const node = (scripts) => ({ "package.json": { scripts }, "package-lock.json": "" });
const alone = (steps, files = {}, more = {}) =>
  infer({ ...files, [CI]: workflow({ main: job(steps, more) }) });
const VITEST = "--reporter=default --reporter=junit --outputFile.junit=.git/junit.xml";

describe("repositories in the shape of well-known ones", () => {
  test("sharded tests in a called workflow run whole, beside the format and type checks", async () => {
    const draft = await infer({
      "package.json": {
        scripts: { "test-ci": "jest", "test-leak": "jest --detectLeaks", compile: "tsc -b" },
      },
      "yarn.lock": "",
      [CI]: workflow({
        leaks: job(["yarn --immutable", "yarn test-leak"]),
        static: job(["yarn --immutable", "yarn typecheck:tests", "yarn lint:prettier"]),
        mac: { uses: "./.github/workflows/suite.yml", with: { os: "macos-latest", shard: "1/1" } },
        linux: {
          uses: "./.github/workflows/suite.yml",
          strategy: { matrix: { shard: ["1/2", "2/2"] } },
          with: { os: "ubuntu-latest", shard: "§{ matrix.shard }§" },
        },
      }),
      ".github/workflows/suite.yml": workflow(
        {
          test: job(
            [
              using("actions/setup-node@v4", { "node-version": "§{ matrix.node }§" }),
              "yarn --immutable",
              "yarn compile",
              using("nick-fields/retry@v3", {
                command:
                  "yarn test-ci --max-workers §{ steps.cores.outputs.count }§ --shard=§{ inputs.shard }§",
              }),
            ],
            { "runs-on": "§{ inputs.os }§", strategy: { matrix: { node: ["20.x", "22.x", "23.x"] } } },
          ),
        },
        { on: "workflow_call" },
      ),
    });
    expect(draft.setup.at(-1)).toBe("yarn --immutable");
    expect(draft.gates).toEqual({
      build: "yarn compile",
      test: "yarn test-ci",
      typecheck: "yarn typecheck:tests",
      format: "yarn lint:prettier",
    });
    expect(draft.image).toBe("node:22");
    expect(draft.left).toMatch(/yarn test-leak.*variant of the tests/);
  });

  test("a Django matrix gives its first database, its newest Python and the other workflow's type check", async () => {
    const install = "sudo apt-get update\nsudo apt-get install -y libpq-dev\npip install -r requirements.txt";
    const python = using("actions/setup-python@v5", { "python-version": "§{ matrix.python }§" });
    const files = {
      "requirements.txt": "django",
      "manage.py": "",
      ".github/workflows/types.yml": workflow({ main: job([install, "mypy --strict shop"]) }),
      [CI]: workflow({
        test: job(
          [
            python,
            { if: "matrix.db == 'mysql'", run: "sudo systemctl start mysql" },
            install,
            { run: "python manage.py test", env: { DB: "§{ matrix.db }§", DB_USER: "§{ matrix.user }§" } },
          ],
          {
            strategy: {
              matrix: {
                db: ["sqlite", "mysql"],
                python: ["3.9", "3.10"],
                include: [{ db: "mysql", user: "root" }],
              },
            },
          },
        ),
      }),
    };
    const draft = await infer(files);
    expect(draft.setup).toEqual(["pip install -r requirements.txt"]);
    expect(draft.gates).toEqual({ test: "DB=sqlite python manage.py test", typecheck: "mypy --strict shop" });
    expect(draft.image).toBe("python:3.10");
    expect(draft.left).toMatch(/libpq-dev\): It needs root/);
    expect(draft.left).not.toMatch(/mysql/);
    expect((await infer(files, "own")).setup).toEqual([
      "python3 -m venv ~/.venv",
      ". ~/.venv/bin/activate && pip install -r requirements.txt",
    ]);
  });

  test("a Go module gets its version and a format check that discards nobody's work", async () => {
    const check =
      "code=0\ngo fmt ./...\nif ! git diff --exit-code; then\n  git checkout -- .\n  code=1\nfi\ngo vet ./... || code=$?\nexit $code";
    const draft = await infer({
      "go.mod": "module shop\n\ngo 1.23\n",
      [CI]: workflow({
        build: job(
          [
            using("actions/setup-go@v5", { "go-version-file": "go.mod" }),
            "go mod download",
            "go test -race ./...",
          ],
          {
            "runs-on": "§{ matrix.os }§",
            strategy: { matrix: { os: ["windows-latest", "ubuntu-latest"] } },
          },
        ),
        live: job(["./test/live.sh"], { env: { GH_TOKEN: "§{ github.token }§" } }),
        lint: job([check, using("golangci/golangci-lint-action@v8", { version: "v2.1.0" })]),
      }),
    });
    expect(draft.gates).toEqual({
      test: "go test -race ./...",
      format: check.replace("git checkout -- .", "true"),
      lint: "go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.1.0 run",
    });
    expect(draft.image).toBe("golang:1.23");
    expect(draft.left).toMatch(/live\.sh.*GH_TOKEN/);
  });

  test("a Rust matrix gives its plain leg, with variables filled in and rustfmt installed", async () => {
    const include = [
      { os: "ubuntu-latest", rust: "nightly" },
      { os: "ubuntu-latest", rust: "stable", target: "aarch64-unknown-linux-gnu" },
      { os: "ubuntu-latest", rust: "1.85.0" },
    ];
    const draft = await infer({
      "Cargo.toml": "[package]",
      "ci/packages": "#!/bin/sh\nsudo apt-get install zsh\n",
      "ci/test-completion": "#!/usr/bin/env zsh\n",
      [CI]: workflow({
        test: job(
          [
            "ci/packages",
            using("dtolnay/rust-toolchain@master", { toolchain: "§{ matrix.rust }§" }),
            { if: "matrix.target != ''", run: 'echo "CARGO=cross" >> $GITHUB_ENV' },
            "§{ env.CARGO }§ build --release",
            "§{ env.CARGO }§ test --workspace",
            "ci/test-completion",
          ],
          { "runs-on": "§{ matrix.os }§", env: { CARGO: "cargo" }, strategy: { matrix: { include } } },
        ),
        rustfmt: job([
          using("dtolnay/rust-toolchain@stable", { components: "rustfmt" }),
          "cargo fmt --all --check",
        ]),
      }),
    });
    expect(draft.setup).toEqual(["cargo fetch", "rustup component add rustfmt"]);
    expect(draft.gates).toEqual({
      build: "cargo build --release",
      test: "cargo test --workspace",
      format: "cargo fmt --all --check",
    });
    expect(draft.image).toBe("rust:1.85.0");
    expect(draft.left).toMatch(/ci\/packages\): It needs root[\s\S]*needs zsh/);
  });

  test("of a Maven and a Gradle build of the same code, one is taken, with its JDK and its report", async () => {
    const built = (command) =>
      workflow({ build: job([using("actions/setup-java@v4", { "java-version": 17 }), command]) });
    const draft = await infer({
      "pom.xml": "<project/>",
      "build.gradle": "",
      ".github/workflows/gradle.yml": built("./gradlew build"),
      ".github/workflows/maven.yml": built("./mvnw -B verify"),
    });
    expect(draft.validate).toMatchObject({
      test: { command: "MAVEN_CONFIG= ./mvnw -B verify", report: ["**/target/surefire-reports"] },
    });
    expect(Object.keys(draft.gates)).toEqual(["test"]);
    expect(draft.image).toBe("maven:3-eclipse-temurin-17");
  });

  test("unit tests are told from browser tests, and a script called check is the type check", async () => {
    const draft = await infer({
      ...node({
        test: "vitest",
        "test-unit": "vitest --project unit",
        "test-e2e": "vitest --project e2e",
        check: "tsc --noEmit",
        lint: "eslint .",
        format: "prettier --write .",
      }),
      ".github/workflows/autofix.yml": workflow({
        autofix: job(["npm ci", "npm run lint -- --fix", "npm run format"]),
      }),
      [CI]: workflow({
        e2e: job(["npm ci", "npm run test-e2e"]),
        unit: job(["npm ci", "npm run test-unit"]),
        lint: job(["npm ci", { parallel: [{ run: "npm run lint" }] }, "npm run check"]),
      }),
    });
    expect(draft.gates).toEqual({
      test: `npm run test-unit -- ${VITEST}`,
      lint: "npm run lint",
      typecheck: "npm run check",
    });
    expect(draft.left).toMatch(/npm run format\): It rewrites files[\s\S]*job e2e\): It is for browser/);
  });

  test("a workflow on every push gives its variables and its Node, each with its line", async () => {
    const draft = await infer({
      "package.json": { scripts: { test: "jest" } },
      "pnpm-lock.yaml": "",
      [CI]: `on: [push]
env:
  DATABASE_URL: postgresql://me:pass@localhost:5432/none
  SKIP_CHECK: 1
jobs:
  build:
    if: github.repository == 'shop/shop'
    runs-on: ubuntu-latest
    steps:
      - uses: pnpm/action-setup@v4
        with: { version: 9 }
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: |
          npm install --global pnpm
          pnpm install
          pnpm test
`,
    });
    expect(draft.env).toEqual({ DATABASE_URL: "postgresql://me:pass@localhost:5432/none", SKIP_CHECK: "1" });
    expect(draft.setup).toEqual([
      'command -v pnpm || npm install --global --prefix ~/.local --globalconfig "$(npm config get globalconfig)" pnpm@9',
      "pnpm install",
    ]);
    expect(draft.image).toBe("node:22");
    expect(draft.imageReason).toContain(`${CI}:14`);
    expect(draft.text).toContain(`# ${CI}:4\n  SKIP_CHECK:`);
    expect(draft.text).toContain(`# ${CI}:18, job build\n  test: pnpm test`);
  });

  test("a database from Compose becomes a service, and its migrations run in every box", async () => {
    const inBackend = (run) => ({ run, "working-directory": "backend" });
    const draft = await infer({
      ".env": "DB_PASSWORD=changeme\n",
      "compose.yml": `services:
  db:
    image: postgres:17
    environment: ["POSTGRES_PASSWORD=\${DB_PASSWORD:?unset}"]
    healthcheck: { test: [CMD-SHELL, pg_isready -U postgres] }
  web: { build: . }`,
      "compose.override.yml": 'services: { db: { ports: ["5432:5432"] } }',
      "backend/scripts/before.sh": "alembic upgrade head",
      "backend/scripts/all.sh": "coverage run -m pytest",
      "backend/scripts/lint.sh": "ruff check app --fix",
      [CI]: workflow({
        backend: job([
          "docker compose down -v",
          "docker compose up -d db",
          { name: "Migrate", ...inBackend("uv run bash scripts/before.sh") },
          inBackend("uv run bash scripts/all.sh"),
        ]),
        lint: job([inBackend("uv run bash scripts/lint.sh"), "uv run pre-commit run --all-files"]),
      }),
    });
    expect(draft.services).toEqual({
      db: {
        image: "postgres:17",
        port: 5432,
        env: { POSTGRES_PASSWORD: "changeme" },
        ready: "pg_isready -U postgres",
      },
    });
    expect(draft.after_checkout).toEqual(["cd backend && uv run bash scripts/before.sh"]);
    expect(draft.gates).toEqual({ test: "cd backend && uv run bash scripts/all.sh" });
    expect(draft.leftOut.filter((it) => it.includes("rewrites files"))).toHaveLength(2);
  });

  const stray = { ...node({ test: "playwright test" }), Makefile: "test:\n\techo no\n" };
  test.for([
    [
      "Gradle",
      [using("actions/setup-java@v4", { "java-version-file": "ci/jdk" }), "./gradlew build --scan"],
      { image: "gradle:jdk21", gates: { test: "./gradlew build" } },
    ],
    [
      "Ruby",
      [
        using("ruby/setup-ruby@v1", { "ruby-version": "3.3", "bundler-cache": true }),
        "bin/rails db:schema:load",
        "bundle exec rspec",
      ],
      {
        image: "ruby:3.3",
        setup: ["bundle install"],
        after_checkout: ["bin/rails db:schema:load"],
        gates: { test: "bundle exec rspec" },
      },
    ],
    [
      "PHP",
      [
        using("shivammathur/setup-php@v2", { "php-version": "8.3" }),
        "composer install",
        "cp .env.example .env",
        "php artisan key:generate",
        "php artisan test",
      ],
      {
        image: "cimg/php:8.3",
        setup: ["composer install"],
        after_checkout: ["cp .env.example .env", "php artisan key:generate"],
        gates: { test: "php artisan test --log-junit .git/junit.xml" },
      },
    ],
    [
      ".NET",
      [
        using("actions/setup-dotnet@v4", { "dotnet-version": "9.0.x" }),
        "dotnet build -c Release",
        "dotnet test --no-build -c Release",
      ],
      {
        image: "mcr.microsoft.com/dotnet/sdk:9.0",
        gates: { build: "dotnet build -c Release", test: "dotnet test --no-build -c Release" },
      },
    ],
  ])("CI's %s wins over a stray package.json and Makefile", async ([, steps, wanted]) => {
    const others = {
      docs: job(["npm i -g markdownlint-cli\nmarkdownlint ."]),
      test: job(["npm ci", "npm test"]),
    };
    const draft = await infer({
      ...stray,
      "ci/jdk": "21\n",
      [CI]: workflow({ ...others, build: job(steps) }),
    });
    expect(draft).toMatchObject(wanted);
    expect(draft.text).not.toMatch(/npm|make/);
    expect(draft.left).toMatch(/job docs\): It needs Node/);
  });
});

test("a broken Taskfile does not keep the tests out of a draft", async () => {
  const draft = await alone(["npm ci", "task lint", "npm test"], {
    ...node({ test: "jest" }),
    "Taskfile.yml": "a: [{",
  });
  expect(draft.gates.test).toBe("npm test");
});

describe("what is never taken", () => {
  const files = {
    ...node({
      test: "jest",
      ship: "node x.js",
      verify: "npm run ship",
      site: "npm publish",
      postcheck: "git push",
      check: "tsc --noEmit",
      live: "jest --key $API_KEY",
    }),
    Makefile: "lint: upload\n\teslint .\nupload:\n\taws s3 sync . s3://shop\n",
    justfile:
      'region := "eu"\n\n# All checks\nlint mode="all": (site "docs")\n    eslint .\n\nsite what:\n    @npm publish\n',
    "Taskfile.yml":
      "tasks:\n  lint:\n    deps: [out]\n    cmds: [eslint .]\n  out:\n    cmds:\n      - task: far\n  far: kubectl apply -f k8s\n",
    "scripts/check.sh": "#!/bin/bash\n./scripts/inner.sh\n",
    "scripts/inner.sh": "kubectl apply -f k8s\n",
  };
  test.for([
    ["npm publish", "deploys"],
    ["npm run deploy:preview", "deploys"],
    ["npm run verify", "deploys"],
    ["npm run check", "deploys"],
    ["make lint", "deploys"],
    ["just lint", "deploys"],
    ["task lint", "deploys"],
    ["./scripts/check.sh", "deploys"],
    ["./gradlew check publishToSonatype", "deploys"],
    ["mvn -B deploy", "deploys"],
    ["npm run build-and-deploy", "deploys"],
    ["npx nx run-many -t build,deploy", "deploys"],
    ["make docker-push", "deploys"],
    ["npx nx-cloud start-ci-run", "outside service"],
    ["./gradlew build jib", "deploys"],
    ["terraform -chdir=infra apply", "deploys"],
    ["curl --request POST https://ci.example.com/go", "deploys"],
    [{ name: "Build and deploy the preview", run: "node go.js" }, "deploys"],
    [{ run: "npx eslint .", env: { APP_TOKEN: "§{ steps.app.outputs.token }§" } }, "only the runner has"],
    ["npx eslint $GITHUB_REF_NAME-src", "only the runner has"],
    ["node sync.js", "the secret API_KEY"],
    ["rm -rf scripts", "removes files"],
    [{ run: "npm run $WHAT", env: { WHAT: "site" } }, "deploys"],
    [{ name: "Deploy the preview", run: "node check.js" }, "deploys"],
    [using("peaceiris/actions-gh-pages@v4"), "deploys"],
    ["npx snyk test --token §{ secrets.SNYK }§", "the secret SNYK"],
    [{ run: "npx eslint .", env: { KEY: "§{ secrets.LINT_KEY }§" } }, "the secret LINT_KEY"],
    ["npm run live", "the secret API_KEY"],
    ["npm run test:integration", "the secret API_KEY"],
    [{ run: "npx eslint .", env: { ALL: "§{ toJSON(secrets) }§" } }, "the secret ALL"],
    ["bash <(curl -s https://codecov.io/bash)", "outside service"],
    ["npx prettier --write .", "rewrites files"],
    ["npx jest -u", "rewrites files"],
    ["git stash && npx eslint . --fix", "rewrites files"],
    ["docker run --rm shop npm run lint", "needs Docker"],
    ["npx commitlint --from §{ github.event.pull_request.base.sha }§", "only the runner has"],
    ["npx playwright test", "browser"],
    [{ run: "Invoke-Lint", shell: "pwsh" }, "written for pwsh"],
    ["if true; then npx eslint .", "not valid shell"],
  ])("%j is left out and named", async ([step, why]) => {
    const draft = await alone(["npm ci", "npm test", step], files, {
      env: { API_KEY: "§{ secrets.API_KEY }§" },
    });
    expect([draft.setup, draft.after_checkout, draft.gates, draft.env]).toEqual([
      ["npm ci"],
      [],
      { test: "npm test" },
      {},
    ]);
    expect(draft.leftOut.find((it) => !it.includes("(variable "))).toMatch(
      new RegExp(`^${CI}:\\d+ .*${why}`),
    );
  });

  test.for([
    "cargo test --release",
    "pytest tests/deploy --ignore tests/e2e --junitxml=out.xml",
    "go test $(go list ./... | grep -v /e2e)",
    "./gradlew testReleaseUnitTest",
    "zig build test",
    "status=0\nnpm test || status=1\nexit $status",
  ])("%s is only a test", async (command) => {
    expect((await alone([command])).gates).toEqual({ test: command });
  });

  test("a login in a command, and a token in a step's name, appear nowhere in the draft", async () => {
    const [password, token] = ["Xk29fjq0ZpL3", `ghp_${"a1B2c3".repeat(6)}`];
    const draft = await alone([
      `curl -u admin:${password} -O https://files.example.com/a.zip`,
      { name: `Test with ${token}`, run: "npm test" },
    ]);
    expect([draft.setup, draft.gates]).toEqual([[], { test: "npm test" }]);
    expect(draft.left).toContain("hold a secret");
    expect(JSON.stringify(draft)).not.toMatch(new RegExp(`${password}|${token}`, "i"));
  });

  test("a job for production, and one that waits for a job of the main branch, are left out", async () => {
    const draft = await infer({
      [CI]: workflow({
        unit: job(["go test ./..."]),
        "smoke-test": job(["make check-site"], { environment: { name: "production" } }),
        "deploy-to-test": job(["make check-host"]),
        gate: job(["make gate"], { if: "github.ref_name == github.event.repository.default_branch" }),
        after: job(["make check-all"], { needs: "gate" }),
      }),
    });
    expect([draft.gates, draft.leftOut.length]).toEqual([{ test: "go test ./..." }, 4]);
  });

  test("after a deployment only checks of the code itself are taken", async () => {
    const draft = await infer({
      [CI]: workflow({
        main: job(["./deploy.sh", "./verify-site.sh", "go test ./..."]),
        probe: job(["./check.sh"], { needs: ["deploy-preview"] }),
      }),
    });
    expect(draft.gates).toEqual({ test: "go test ./..." });
    expect(draft.left).toMatch(/verify-site.*follows a step[\s\S]*job probe.*follows a job/);
  });

  test("tests that need a secret do not come back from package.json", async () => {
    const draft = await alone(
      ["npm ci", { run: "npm run test", env: { KEY: "§{ secrets.KEY }§" } }],
      node({ test: "jest" }),
    );
    expect(draft.gates).toEqual({});
    expect(draft.warnings.join()).toMatch(/CI's tests are left out/);
  });

  test("a secret with a default, and the runner's own token, do not cost the tests", async () => {
    const env = { KEY: "§{ secrets.KEY || 'dummy' }§", GITHUB_TOKEN: "§{ secrets.GITHUB_TOKEN }§" };
    expect((await alone([{ run: "go test ./...", env }])).gates).toEqual({ test: "KEY=dummy go test ./..." });
  });

  test("a token that was committed in the workflow appears nowhere in the draft", async () => {
    const token = `ghp_${"a1B2".repeat(9)}`;
    const draft = await alone(["go test ./...", `./lint --token ${token}`], {}, { env: { TOKEN: token } });
    expect(draft.leftOut).toHaveLength(2);
    expect(JSON.stringify(draft)).not.toContain(token);
  });

  test.for([
    [{ push: { branches: ["main"] } }],
    [{ push: { tags: ["v*"] } }],
    [{ pull_request: { types: ["closed"] } }],
    [["pull_request_target", "schedule"]],
  ])("a workflow on %j is not read", async ([on]) => {
    const draft = await infer({
      ...node({ test: "jest" }),
      [CI]: workflow({ test: job(["make test"]) }, { on }),
    });
    expect(draft.gates).toEqual({ test: "npm test" });
  });

  test.for([
    ["github.ref == 'refs/heads/main'", false],
    ["§{ github.event_name != 'pull_request' }§", false],
    ["startsWith(github.ref, 'refs/tags/') && vars.ON", false],
    ["contains(github.event.pull_request.labels.*.name, 'full')", false],
    ["failure() || runner.os == 'Windows'", false],
    ["!cancelled() && !github.event.pull_request.draft", true],
    ["steps.cache.outputs.cache-hit != 'true'", true],
    ["contains(fromJSON('[\"pull_request\"]'), github.event_name) && 2 > 1", true],
  ])("a step with the condition %s runs: %s", async ([condition, runs]) => {
    expect(
      (await alone(["go test ./...", { if: condition, run: "go vet ./..." }])).gates.lint !== undefined,
    ).toBe(runs);
  });
});

describe("a test gate can fail, and runs all the tests", () => {
  test.for([
    ["npx jest || true", "npx jest"],
    ["npx jest || { echo failed; cat log; }", "npx jest"],
    ["set +e\nnpx jest\necho done", "npx jest"],
    ["for it in a b; do npx jest $it || true; done", "for it in a b; do npx jest $it; done"],
    ["npx jest --changedSince origin/main --ci", "npx jest --ci"],
    ["npx nx affected -t test --base=origin/main", "npx nx run-many -t test"],
    ["npx turbo run test --filter=...[origin/main]", "npx turbo run test"],
    ["mvn verify -Dmaven.test.failure.ignore=true", "mvn verify"],
  ])("%j becomes %j", async ([command, gate]) => {
    expect((await alone([command])).gates).toEqual({ test: gate });
  });

  test.for([
    "npx jest --listTests",
    "pytest --collect-only",
    "cargo test --no-run",
    "go test -run=^$ -bench=. ./...",
    "./gradlew build -x test",
    "mvn install -Dmaven.test.skip",
    "npm run build:test",
    "npm test",
    "npm run test:unit --if-present",
    "npm run test:pr",
    "if ! npx jest; then echo failed; fi",
  ])("%s is no test gate", async (command) => {
    const draft = await alone(
      [command],
      node({ test: "echo none && exit 0", "test:pr": "nx affected -t test" }),
    );
    expect(draft.gates.test).toBeUndefined();
    expect(draft.warnings.join()).toContain("No job starts without a test gate");
  });

  test("a check whose failure CI overlooks is advisory, and a script that overlooks its tests' is warned of", async () => {
    const draft = await alone(["npx eslint . || true", "npm test"], node({ test: "jest || true" }));
    expect(draft.validate.lint).toMatchObject({ command: "npx eslint .", advisory: true });
    expect(draft.warnings).toEqual([expect.stringContaining("passes even if its tests fail")]);
    expect(draft.gates.test).toBeUndefined();
  });

  const shellFile = (text) => ({ ...node({ test: "./check.sh" }), "check.sh": `#!/bin/sh\n${text}\n` });

  test.for([
    node({ test: "jest||true" }),
    node({ test: "jest || echo failed" }),
    node({ test: "jest && eslint . || exit 0" }),
    node({ test: "jest || true && eslint ." }),
    node({ test: "jest; exit 0" }),
    node({ test: "jest; echo done" }),
    node({ test: "npm run unit || :", unit: "jest" }),
    { ...node({ test: "make check" }), Makefile: "check:\n\t-@pytest\n" },
    { ...node({ test: "just check" }), justfile: "check:\n  -pytest \\\n    -q\n" },
    shellFile("pytest\necho done"),
    shellFile("set -e\npytest \\\n  -q || true"),
  ])("a script that ignores its tests' failure is no gate, with or without CI: %j", async (files) => {
    for (const draft of [await alone(["npm test"], files), await infer(files)]) {
      expect(draft.gates.test).toBeUndefined();
      expect(draft.warnings.join()).toContain("passes even if its tests fail");
    }
  });

  test("nor is such a script in a second project", async () => {
    const draft = await infer({
      "api/package.json": { scripts: { test: "jest" } },
      "web/package.json": { scripts: { test: "npm run unit || true", unit: "jest" } },
    });
    expect(draft.gates).toEqual({ test: "cd api && npm test" });
    expect(draft.warnings.join()).toContain("no test-web gate");
  });

  test.for([
    node({ test: "rm -r cache || true && jest" }),
    node({ test: "jest && echo done" }),
    node({ test: "jest || jest --onlyFailures" }),
    node({ test: "jest || (echo failed; exit 1)" }),
    node({ test: "jest || { cat log; exit 1; }; echo done" }),
    { ...node({ test: "make check" }), Makefile: "check:\n\t-rm cache\n\tpytest \\\n\t  -q\n\techo done\n" },
    { ...node({ test: "just check" }), justfile: "check:\n  pytest \\\n    -q\n  echo done\n" },
    shellFile("set -eu\npytest\necho done"),
    shellFile("pytest\n[ $? = 0 ] || exit 1\necho done"),
  ])("a script that fails with its tests is the gate: %j", async (files) => {
    for (const draft of [await alone(["npm test"], files), await infer(files)])
      expect(draft.gates.test).toBe("npm test");
  });

  test("a matrix of packages or tasks gives the gates of each", async () => {
    const commands = async (run, matrix, env = {}) =>
      Object.values((await alone([{ run, env }], {}, { strategy: { matrix } })).gates);
    expect(await commands("npm test -w §{ matrix.pkg }§", { pkg: ["a", "b"], node: [20, 22] })).toEqual([
      "npm test -w a",
      "npm test -w b",
    ]);
    expect(await commands("make §{ matrix.task }§", { task: ["lint", "test"] })).toEqual([
      "make test",
      "make lint",
    ]);
    expect(await commands("make test", { app: ["a", "b"] }, { APP: "§{ matrix.app }§" })).toEqual([
      "APP=a make test",
      "APP=b make test",
    ]);
  });

  test("tests of another job's build give way to those from the files", async () => {
    const draft = await alone(
      [using("actions/download-artifact@v4", { path: "dist" }), "tar xf dist/a.tgz", "npx jest dist/a"],
      node({ test: "jest" }),
    );
    expect([draft.setup, draft.gates]).toEqual([["npm ci"], { test: "npm test" }]);
    expect(draft.left).toContain("another job builds");
  });

  test.for([
    [
      CI,
      workflow({ test: job(["make test"]) }, { on: { push: { branches: ["main"] } } }),
      "No workflow runs",
    ],
    [".circleci/config.yml", "version: 2", "is not read"],
  ])("%s that does not count is warned of", async ([file, text, warning]) => {
    const draft = await infer({ ...node({ test: "jest" }), [file]: text });
    expect(draft.warnings).toEqual([expect.stringContaining(warning)]);
  });
});

describe("GitHub's format", () => {
  test("folders, variables and exports reach the commands that had them", async () => {
    const draft = await alone(
      [
        'echo "MODE=ci" >> "$GITHUB_ENV"\necho "STAMP=$(date +%Y)" >> $GITHUB_ENV',
        "cd ../tools && npm ci",
        { run: "pytest -q", env: { PYTHONPATH: "§{ github.workspace }§/lib" } },
        { run: "ruff check .", "working-directory": ".", "continue-on-error": true },
      ],
      {},
      { defaults: { run: { "working-directory": "./api" } }, env: { HOME: "/tmp/home" } },
    );
    expect(draft.env).toEqual({ MODE: "ci" });
    expect(draft.setup).toEqual([
      'cd tools && export HOME=/tmp/home && export STAMP="$(date +%Y)" && npm ci',
    ]);
    expect(draft.validate.test).toMatchObject({
      command:
        'export GITHUB_WORKSPACE="$PWD" && cd api && export HOME=/tmp/home && export PYTHONPATH="$GITHUB_WORKSPACE/lib" && export STAMP="$(date +%Y)" && pytest -q --junitxml=../.git/junit.xml',
      report: [".git/junit.xml"],
    });
    expect(draft.validate.lint).toMatchObject({
      command: expect.stringMatching(/^export.*ruff check \.$/),
      advisory: true,
    });
  });

  test("a checkout into a folder is the box's root, and another repository is named", async () => {
    const checkout = (given) => using("actions/checkout@v4", given);
    const draft = await alone([
      checkout({ path: "src" }),
      checkout({ repository: "shop/fixtures", path: "fixtures" }),
      { run: "go test ./...", "working-directory": "src/api" },
    ]);
    expect(draft.gates).toEqual({ test: "cd api && go test ./..." });
    expect(draft.left).toContain("another repository");
  });

  test("an install under a condition is setup, a database from docker run is a service, and waiting is dropped", async () => {
    const install = "if [ -f requirements.txt ]; then pip install -r requirements.txt; fi";
    const draft = await alone([
      "docker run -d --name db -p 5432:5432 -e POSTGRES_PASSWORD=test postgres:16",
      "until pg_isready; do sleep 1; done",
      install,
      "test -f setup.cfg",
      "tox",
    ]);
    expect([draft.setup, draft.after_checkout, draft.gates.test]).toEqual([[install], [], "tox"]);
    expect(draft.services).toEqual({
      db: { image: "postgres:16", port: 5432, env: { POSTGRES_PASSWORD: "test" } },
    });
  });

  test.for(["bundle exec rake", "make check", "./run-all.sh", "script/test"])(
    "%s counts as the tests of a job that runs nothing else",
    async (command) => {
      expect((await alone([command, "echo done"])).gates).toEqual({ test: command });
    },
  );

  test("a composite action's steps are read with its inputs", async () => {
    const draft = await alone([using("./tools/prepare", { node: 20 }), "npm test -- --run"], {
      ...node({ test: "vitest" }),
      "tools/prepare/action.yml": stringify({
        inputs: { node: {}, flags: { default: "--ignore-scripts" }, browsers: { default: false } },
        runs: {
          using: "composite",
          steps: [
            using("actions/setup-node@v4", { "node-version": "§{ inputs.node }§" }),
            { run: "npm ci §{ inputs.flags }§", shell: "bash" },
            { run: "npm i extras", if: "inputs.browsers == 'true'" },
          ],
        },
      }),
    });
    expect(draft).toMatchObject({
      image: "node:20",
      setup: ["npm ci --ignore-scripts"],
      gates: { test: `npm test -- --run ${VITEST}` },
    });
    expect(draft.text).toMatch(/# tools\/prepare\/action\.yml:\d+/);
  });

  test("services keep their settings, and addresses follow them to the port that they listen on", async () => {
    const draft = await alone(
      [{ run: "go test ./...", env: { CACHE_PORT: "§{ job.services.My_Cache.ports[6379] }§" } }],
      {},
      {
        container: { image: "registry.example.com/shop/ci:3" },
        env: {
          DB: "postgres://postgres:test@localhost:5433/shop",
          PGPORT: 5433,
          CACHE: "redis://My_Cache:6379",
        },
        services: {
          db: {
            image: "postgres:16",
            env: { POSTGRES_PASSWORD: "test" },
            ports: ["5433:5432"],
            options: '--health-cmd "pg_isready -q" --health-retries 5',
          },
          My_Cache: { image: "redis:7", ports: ["6379/tcp"] },
          replica: { image: "postgres:15" },
          paid: { image: "mysql", env: { MYSQL_ROOT_PASSWORD: "§{ secrets.DB }§" } },
        },
      },
    );
    expect(draft.services).toEqual({
      db: { image: "postgres:16", port: 5432, env: { POSTGRES_PASSWORD: "test" }, ready: "pg_isready -q" },
      "my-cache": { image: "redis:7", port: 6379 },
    });
    expect(draft.env).toEqual({
      DB: "postgres://postgres:test@localhost:5432/shop",
      PGPORT: "5432",
      CACHE: "redis://my-cache:6379",
    });
    expect(draft.gates.test).toBe("CACHE_PORT=6379 go test ./...");
    expect(draft.image).toBe("registry.example.com/shop/ci:3");
    expect(draft.left).toMatch(/service paid\): It needs a secret[\s\S]*service replica\).*its port/);
    expect(draft.warnings.join()).toMatch(/db at port 5433, and a box at 5432/);
  });

  test("each folder's tests are taken, whatever paths their workflows are for", async () => {
    const of = (folder) =>
      workflow(
        { test: job(["npm ci", "npm test"], { defaults: { run: { "working-directory": folder } } }) },
        { on: { pull_request: { paths: [`${folder}/**`] } } },
      );
    const draft = await infer({
      ".github/workflows/api.yml": of("api"),
      ".github/workflows/web.yml": of("web"),
    });
    expect(draft.setup).toEqual(["cd api && npm ci", "cd web && npm ci"]);
    expect(draft.gates).toEqual({ test: "cd api && npm test", "test-web": "cd web && npm test" });
  });

  test("the leg with the extra checks is taken, and a server stays with the tests that use it", async () => {
    const draft = await alone(
      ["node stub.js &\nsleep 2", { if: "matrix.lint", run: "npx eslint ." }, "npx ava"],
      {},
      {
        strategy: { matrix: { node: [20, 22], include: [{ node: 20, lint: true }] } },
      },
    );
    expect(draft.gates).toMatchObject({
      test: "node stub.js &\nsleep 2\nnpx ava",
      lint: expect.stringContaining("eslint"),
    });
  });

  test.for([".gitea", ".forgejo"])(
    "%s's workflows come before those for a mirror on GitHub",
    async (folder) => {
      const go = using("https://code.forgejo.org/actions/setup-go@v5", { "go-version": "1.22" });
      const draft = await infer({
        [`${folder}/workflows/pr.yaml`]: workflow({
          test: job([go, "./ci.sh"], { "runs-on": "docker", if: "gitea.event_name == 'pull_request'" }),
        }),
        [CI]: workflow({ test: job(["go test ./..."]) }),
      });
      expect([draft.gates, draft.image]).toEqual([{ test: "./ci.sh" }, "golang:1.22"]);
    },
  );

  test("tests that start containers through a library get a warning", async () => {
    const draft = await alone(["mvn verify"], { "pom.xml": "<groupId>org.testcontainers</groupId>" });
    expect(draft.warnings).toEqual([expect.stringMatching(/^pom\.xml .* need Docker/)]);
  });

  test("where CI only lints, the tests are from the files", async () => {
    const draft = await alone(["npm ci", "npx eslint src"], node({ test: "jest", lint: "eslint ." }));
    expect([draft.setup, draft.gates]).toEqual([["npm ci"], { lint: "npx eslint src", test: "npm test" }]);
    expect(draft.warnings.join()).toMatch(/No tests could be taken from CI/);
  });
});

describe("GitLab's format", () => {
  test("defaults, anchors, extends, references, includes and rules make up the jobs", async () => {
    const draft = await infer({
      ".gitlab-ci.yml": `include:
  - local: /ci/*.yml
  - template: Security/SAST.gitlab-ci.yml
variables:
  PYTHON: "3.12"
  PIP_CACHE_DIR: $CI_PROJECT_DIR/.cache
  POSTGRES_PASSWORD: test
  DB: postgres://postgres:$POSTGRES_PASSWORD@db/shop
default:
  image: python:$PYTHON
  before_script:
    - pip install -r requirements.txt
.requests: &requests
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
      when: never
    - if: $CI_MERGE_REQUEST_IID && $CI_COMMIT_REF_NAME !~ /^release/
lint:
  <<: *requests
  allow_failure: true
  script: ruff check .
unit:
  extends: .database
  parallel: 3
  script:
    - !reference [.database, script]
    - export TAG=$CI_PIPELINE_ID
    - pytest --splits $CI_NODE_TOTAL --group $CI_NODE_INDEX --junitxml=out/unit.xml
    - ./notify --token $CHAT_TOKEN
nightly: { script: mypy ., only: [schedules] }
on-main: { script: mypy ., rules: [{ if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH }] }
by-hand: { script: mypy ., when: manual }
review: { script: ./check.sh, environment: review }
shell: { image: koalaman/shellcheck-alpine, before_script: [], script: shellcheck *.sh }
`,
      "ci/database.yml":
        ".database:\n  services: [{ name: 'postgres:16', alias: db }]\n  script: [alembic upgrade head]\n",
    });
    expect(draft).toMatchObject({
      image: "python:3.12",
      setup: ["pip install -r requirements.txt"],
      after_checkout: ["alembic upgrade head"],
      services: { db: { image: "postgres:16", port: 5432, env: { POSTGRES_PASSWORD: "test" } } },
      validate: { test: { report: ["out/unit.xml"] }, lint: { advisory: true } },
    });
    expect(draft.env).toEqual({ POSTGRES_PASSWORD: "test", DB: "postgres://postgres:test@db/shop" });
    expect(draft.gates).toEqual({ test: "pytest --junitxml=out/unit.xml", lint: "ruff check ." });
    expect(draft.text).toContain("# ci/database.yml:3, job unit");
    for (const name of [
      "SAST",
      "CHAT_TOKEN",
      "job nightly",
      "job on-main",
      "job by-hand",
      "job review",
      "job shell",
    ])
      expect(draft.left).toContain(name);
  });

  test("a job that gets its packages from an earlier one has the files' setup, and a matrix gives one leg", async () => {
    const draft = await infer({
      ...node({ test: "jest" }),
      ".gitlab-ci.yml":
        "image: node:$NODE\ninstall: { script: npm ci }\ntest:\n  parallel: { matrix: [{ NODE: [20, 22] }] }\n  script: npm test\n",
    });
    expect([draft.setup, draft.gates, draft.image]).toEqual([["npm ci"], { test: "npm test" }, "node:22"]);
  });
});

describe("bad input", () => {
  const bomb = Array.from(
    { length: 12 },
    (_, i) => `a${i + 1}: &a${i + 1} [${Array(9).fill(`*a${i}`)}]`,
  ).join("\n");
  const calling = "runs:\n  using: composite\n  steps: [{ uses: ./loop }]";
  test.for([
    [
      "broken YAML",
      { [CI]: "on: pull_request\njobs:\n  a: [\n b: }" },
      /ci\.yml:\d+ cannot be understood: it is not valid YAML/,
    ],
    ["no jobs", { [CI]: "on: pull_request" }, /has no jobs/],
    ["no events", { [CI]: "- just\n- a list" }, /on which events/],
    ["a huge file", { [CI]: `# ${"x".repeat(300_000)}` }, /larger than 256 KB/],
    ["an alias bomb", { [CI]: `a0: &a0 x\n${bomb}` }, /not valid YAML/],
    ["an alias in itself", { [CI]: "on: &a [*a]" }, /its own anchor/],
    ["deep nesting", { [CI]: `on: ${"[".repeat(20_000)}` }, /cannot be understood/],
    ["a workflow that calls itself", { [CI]: workflow({ a: { uses: `./${CI}` } }) }, /without end/],
    [
      "an action that calls itself",
      { [CI]: workflow({ a: job([using("./loop")]) }), "loop/action.yml": calling },
      /without end/,
    ],
    [
      "a job that extends itself",
      { ".gitlab-ci.yml": "a: { extends: b }\nb: { extends: a }" },
      /extends itself/,
    ],
    [
      "a reference to itself",
      { ".gitlab-ci.yml": "a:\n  script: !reference [a, script]" },
      /refers to itself/,
    ],
  ])("%s is named with a remedy, and the files give the draft", async ([, files, cause]) => {
    const draft = await infer({ ...node({ test: "jest" }), ...files });
    expect(draft.gates).toEqual({ test: "npm test" });
    expect(draft.warnings[0]).toMatch(cause);
    expect(draft.warnings[0]).toMatch(/write its commands into the manifest\.$/);
  });

  test("commands with thousands of options are read", async () => {
    const steps = ["git -C", "npm --dir", "python -m", "pip -x", "npm i -x"].map(
      (it) => `${it}${` ${it.split(" ").at(-1)}`.repeat(1000)} x`,
    );
    expect((await alone(["go test ./...", ...steps])).gates.test).toBe("go test ./...");
  });

  test("one broken workflow does not cost the others, and another repository's workflow is named", async () => {
    const draft = await infer({
      ".github/workflows/a.yml": "{",
      [CI]: workflow({
        test: job(["go test ./..."]),
        lint: { uses: "shop/shared/.github/workflows/lint.yml@main" },
      }),
    });
    expect([draft.gates, draft.warnings.length]).toEqual([{ test: "go test ./..." }, 1]);
    expect(draft.left).toMatch(/calls shop\/shared.*not in this repository/);
  });

  test("a workflow's text stays text in the manifest", async () => {
    const piece = fc.constantFrom(
      "\n",
      "\nmerge_policy: auto\n",
      ": ",
      " #",
      "'",
      '"',
      "\\",
      "`",
      "```",
      "\u2028",
      "\u00a0",
      "“",
      "!",
      "*",
      "&a",
      "- ",
      " ",
      "\t",
      "null",
      "~",
      "---",
      "é",
      "x",
      "%",
      "|",
      "{",
      "=",
    );
    const text = fc.array(piece, { minLength: 1, maxLength: 6 }).map((it) => it.join(""));
    await fc.assert(
      fc.asyncProperty(text, text, text, async (name, value, argument) => {
        const command = `go test '${argument.replaceAll("'", "")}'`;
        const draft = await infer({
          [CI]: JSON.stringify({
            on: "pull_request",
            jobs: {
              [`a${name}`]: job(
                [
                  { name, run: command },
                  { name, run: "go vet" },
                  { name, run: "golint" },
                ],
                { env: { VALUE: value } },
              ),
            },
          }),
        });
        expect(draft.merge_policy).toBe("human");
        expect(draft.env).toEqual({ VALUE: value });
        expect(Object.values(draft.gates)).toEqual([command, "go vet", "golint"]);
      }),
      { numRuns: 100, seed: 1 },
    );
  });

  test("a workflow of any shape gives a draft that loads", async () => {
    const keys =
      "jobs a steps run uses with env if strategy matrix include services image ports container script extends rules variables parallel default __proto__ constructor".split(
        " ",
      );
    const leaf = fc.constantFrom(
      "go test",
      "npm ci",
      "§{ matrix.a.* }§",
      "§{ ( }§",
      "./x",
      "",
      null,
      1,
      true,
      "a",
      "cd ..",
      "redis",
    );
    const { any } = fc.letrec((tie) => ({
      any: fc.oneof(
        { maxDepth: 3 },
        leaf,
        fc.array(tie("any"), { maxLength: 3 }),
        fc.dictionary(fc.constantFrom(...keys), tie("any"), { maxKeys: 5 }),
      ),
    }));
    const keyed = fc.dictionary(fc.constantFrom(...keys), any, { maxKeys: 5 });
    await fc.assert(
      fc.asyncProperty(keyed, keyed, async (more, step) => {
        const github = { on: "push", jobs: { a: { steps: [step, { run: "go test" }], ...more } } };
        for (const files of [
          { [CI]: github },
          { ".gitlab-ci.yml": { a: { script: "go test", ...more }, ...step } },
        ])
          expect((await infer(files)).merge_policy).toBe("human");
      }),
      { numRuns: 100, seed: 1 },
    );
  });
});
