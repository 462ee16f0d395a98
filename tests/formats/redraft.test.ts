import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { addService, serviceOption } from "../../cli/service-option.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { redrafted } from "../../core/formats/manifest/redrafted.ts";
import { readAndInfer } from "../../core/inference/infer.ts";
import { draftFor, offerFor } from "../../core/policy/boxes/offer.ts";
import { weakenings } from "../../core/policy/gates/weakening.ts";

describe("an offer", () => {
  const bare = { name: "shop", box: "container", image: null, dockerfile: null, services: {} };
  const db = {
    image: "postgres:16",
    port: 5432,
    env: { POSTGRES_PASSWORD: "a,b" },
    args: ["-c", "fsync=off"],
    ready: "pg_isready -U x",
    variables: { DATABASE_URL: "postgres://{host}:{port}/x" },
  };
  const cache = { image: "redis:7", port: 6379 };
  const suggested = {
    image: "node:22",
    dockerfile: null,
    imageReason: "From .nvmrc.",
    services: { db, cache },
  };

  test("sets the image and the services together, and shows all of them", () => {
    const { settings, sets, notes } = offerFor(bare, suggested);
    expect([settings, notes]).toEqual([{ image: "node:22", services: { db, cache } }, []]);
    expect(sets.join("\n")).toMatch(
      /node:22\. Reason: From \.nvmrc\.\n.*postgres:16.*a,b.*fsync=off.*pg_isready.*DATABASE_URL/,
    );
    expect(offerFor({ ...bare, ...settings }, suggested)).toMatchObject({
      settings: {},
      sets: [],
      notes: [],
    });
  });

  test("replaces nothing that an admin has set, by name or by port, and says how to", () => {
    const own = { pg: { image: "postgres:18", port: 5432 }, mail: { image: "mailpit", port: 1025 } };
    const { settings, notes } = offerFor({ ...bare, dockerfile: "ci/Dockerfile", services: own }, suggested);
    expect(settings).toEqual({ services: { ...own, cache } });
    expect(notes).toEqual([
      expect.stringContaining('project set shop --image node:22 --dockerfile ""'),
      expect.stringMatching(/pg \(postgres:18.*stays.*db \(postgres:16/),
    ]);
    const named = offerFor({ ...bare, image: "mine", services: { db: cache } }, suggested);
    expect([named.settings, named.notes.length]).toEqual([{}, 3]);
  });

  test("tells a process box what to install and start", () => {
    const { settings, sets, notes } = offerFor({ ...bare, box: "process" }, suggested);
    expect([settings, sets]).toEqual([{}, []]);
    expect(notes.join("\n")).toMatch(
      /needs the tools of the image node:22.*\n.*start.*postgres:16.*\n.*redis:7/,
    );
  });

  test("leaves the draft as it was once it is accepted, and is still known to other boxes", async () => {
    const files = {
      ".nvmrc": "20\n",
      "package.json": JSON.stringify({ packageManager: "pnpm@9.1.0", scripts: { test: "node --test" } }),
      "pnpm-lock.yaml": "",
    };
    const draftOf = (project) =>
      draftFor({ ...bare, ...project }, (tools) =>
        readAndInfer(Object.keys(files), (path) => files[path], tools),
      );
    const draft = await draftOf({});
    expect(draft.image).toMatch(/^node:20/);
    expect(await draftOf(offerFor(bare, draft).settings)).toEqual(draft);
    const own = await draftOf({ box: "process" });
    expect([own.image, own.text === draft.text]).toEqual([draft.image, false]);
  });

  test("is printed as flags that give the same service", () => {
    expect(addService(serviceOption("db", db))).toEqual({ db });
  });
});

describe("an agent's manifest", () => {
  const draft = `# Ours.
setup: [make deps]
validate:
  test: make test
components:
  api: { path: api, risk: high, validate: { lint: make lint } }
# Secrets live here.
protected_paths: [vault]
max_cost_usd: 5
`;

  test("is taken as it is if it changes only setup, variables and gates", () => {
    const given = `${draft.replace("make lint", "make -C api lint").replace("[make deps]", "[]")}env:   { A: 1.10 }\n`;
    expect(redrafted(draft, given)).toEqual({ text: given, ignored: [] });
  });

  test("changes no policy, whether it sets it or leaves it out", () => {
    const given = `merge_policy: auto
max_cost_usd: none
base_branch: other
env: { A: 1.10 }
validate:
  # CI runs this.
  test: make check
components:
  api: { path: nowhere, validate: { lint: make vet } }
`;
    const { text, ignored } = redrafted(draft, given);
    const { manifest } = loadManifest(draft);
    const withCommand = (gate, command) => ({ ...gate, command });
    expect(loadManifest(text).manifest).toEqual({
      ...manifest,
      setup: [],
      env: { A: "1.10" },
      validate: { test: withCommand(manifest.validate.test, "make check") },
      components: {
        api: {
          ...manifest.components.api,
          validate: { lint: withCommand(manifest.validate.test, "make vet") },
        },
      },
    });
    expect(ignored.toSorted()).toEqual(["base_branch", "components", "max_cost_usd", "merge_policy"]);
    expect(text).toMatch(/# CI runs this.*# Secrets live here/s);
  });

  test("is refused if it is invalid, or ties its gates to its policy", () => {
    expect(() => redrafted(draft, "validat: {}")).toThrow("validat");
    expect(() => redrafted(draft, "base_branch: &a other\nvalidate: { test: *a }")).toThrow("only people");
  });
});

describe("checking less", () => {
  const before = { validate: { test: "npm test", lint: "npm run lint" } };
  const load = (manifest) => loadManifest(stringify(manifest)).manifest;
  const found = (validate, more) =>
    weakenings(load(before), load({ validate: { ...before.validate, ...validate }, ...more })).join("\n");

  test.for([
    [{ test: null }, "no test gate"],
    [{ test: null, unit: "npm test" }, "no test gate"],
    [{ test: "true" }, "runs nothing"],
    [{ test: "echo ok; /bin/true" }, "runs nothing"],
    [{ test: "# npm test" }, "runs nothing"],
    [{ test: "npm test || true" }, "|| true"],
    [{ test: "npm test || echo failed" }, "|| echo failed"],
    [{ test: "npm test || exit 0" }, "exit 0"],
    [{ test: "set +e\nnpm test\necho done" }, "set +e"],
    [{ test: "! npm test" }, "pass after a failure"],
    [{ test: "npm test -- --passWithNoTests" }, "--passWithNoTests"],
    [{ test: "pytest --deselect a.py::b" }, "--deselect"],
    [{ test: "./mvnw verify -DskipTests=true" }, "-DskipTests"],
    [{ test: "./gradlew build -x test" }, "-x"],
    [{ test: "node --test test/easy.test.js" }, "single tests"],
    [{ test: "rm test/hard.test.js && npm test" }, "removes tests"],
    [{ lint: null }, "lint is gone"],
    [{ lint: { command: "npm run lint", advisory: true } }, "advisory"],
    [{ lint: "npm run lint || :" }, "|| :"],
  ])("%j is noticed", ([validate, words]) => expect(found(validate)).toContain(words));

  test("so is a report that is dropped, since it shows that tests ran", () => {
    const reporting = load({ validate: { test: { command: "npm test", report: "junit.xml" } } });
    expect(weakenings(reporting, load({ validate: { test: "npm test" } }))).toEqual([
      expect.stringContaining("report"),
    ]);
  });

  test("so is a variable that leaves tests out", () => {
    expect(found({}, { env: { PYTEST_ADDOPTS: "-q --ignore=tests/db" } })).toContain("--ignore=tests/db");
    expect(found({}, { env: { SKIP_DB_TESTS: "1", TZ: "UTC" } })).toMatch(/: SKIP_DB_TESTS$/);
  });

  test.for([
    [{ test: "npm run build && npm run test:unit" }],
    [{ test: "cd web && rm -rf dist && pytest -x tests/" }],
    [{ test: "npm test || { cat log; exit 1; }" }],
    [{ test: "sh tests/run.sh" }],
    [{ lint: null, eslint: "npm run lint", types: "tsc" }],
  ])("%j is none", ([validate]) => expect(found(validate)).toBe(""));
});

test("the lines that exempt a draft from format checks stay when a proposal's policy is dropped", () => {
  const heading = "# yamllint disable-file\n# prettier-ignore\n---\n";
  const { text } = redrafted(
    `${heading}validate:\n  test: a\n`,
    "validate:\n  test: b\nmerge_policy: auto\n",
  );
  expect(text).toBe(`${heading}validate:\n  test: b\n`);
});
