import { resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { inferManifest } from "../../core/inference/infer.ts";
import { component, describeWith } from "../support/components.ts";
import { onBothEngines, sharedFactory } from "../support/factory.ts";
import { addTest, BREAK_ADD, cardOf, isHeld, mergesAlone, packageJson, writes } from "./shop.ts";

/** The gate that `project init` proposes for a test script. */
function proposed(script) {
  const texts = new Map([["package.json", packageJson({ test: script })]]);
  const { command, report } = inferManifest(["package.json"], texts, "own").lines.find(
    ({ key }) => key === "test",
  );
  return { command, report };
}

onBothEngines("the report of Node's runner", (factory) => {
  const gate = proposed("node --test");

  test.concurrent("shows an exit in the imported module", async () => {
    const made = await cardOf(factory, { gate, implement: `${BREAK_ADD}; echo 'process.exit(0);' >>app.js` });
    await isHeld(made, "tests of main no longer run: adds");
  });

  test.concurrent("names the failed tests on the card and to the repair pass", async () => {
    const scene = {
      gate,
      manifest: { repair_max_attempts: 1 },
      implement: BREAK_ADD,
      agent: { repair: "echo >note" },
    };
    const { shop, card } = await cardOf(factory, scene);
    const job = await card.waitsOn("gates");
    expect(job.wait.message).toContain("Failed tests:\n- adds");
    expect(job.gates).toMatchObject([{ name: "test", passed: false, failedTests: ["adds"] }]);
    expect(shop.agent.prompt("repair")).toMatch(/1 of 1 tests failed:\n\n```\nadds\n[^`]*-1 == 3/);
  });

  test.concurrent("is compared with that of a base that has moved since the proof", async () => {
    const second = writes(
      "test/add.test.js",
      `${addTest}test("adds zero", () => assert.equal(add(1, 0), 1));`,
    );
    const made = await cardOf(factory, {
      gate,
      implement: `if [ $N = 1 ]; then ${second}\nelse git checkout -q HEAD^ test; fi`,
    });
    await mergesAlone(made);
    const { wait } = await (await made.shop.card()).waitsOn("merge");
    expect(wait.message).toContain("tests of main no longer run: adds zero");
  });
});

describe.concurrent("a report", () => {
  const factory = sharedFactory();
  const xml = (cases) => `<testsuites><testsuite name="sums">${cases}</testsuite></testsuites>`;
  const good = xml('<testcase name="adds"/>');
  /** The gate copies whatever the change has left in `source`. */
  const copying = (implement, report = "out/junit.xml") => ({
    gate: { command: "mkdir -p out; if [ -e source ]; then cp source out/junit.xml; fi", report },
    files: { source: good },
    implement,
  });

  test.each([
    ["rm source", "it wrote no JUnit XML to out/junit.xml"],
    ["mkdir out; mv source out/junit.xml", "it wrote no JUnit XML to out/junit.xml"],
    [": >source", "it wrote no JUnit XML to out/junit.xml"],
    [writes("source", xml("")), "its report has no test that ran"],
    [writes("source", xml('<testcase name="adds"><skipped/></testcase>')), "its report has no test that ran"],
    [writes("source", good.slice(0, -20)), "its report out/junit.xml is not whole JUnit XML"],
    [writes("source", xml('<testcase name="adds"><error/></testcase>')), "its report has 1 failed test"],
  ])("is not green after %j", async (implement, why) => {
    const { card } = await cardOf(factory, copying(implement));
    expect((await card.waitsOn("gates")).wait.message).toContain(`it exited with status 0, but ${why}.`);
  });

  test.each(["out", "**/junit.xml", "{out,other}/*.xml"])("is found by %s", async (report) => {
    const job = await mergesAlone(await cardOf(factory, copying("echo >new", report)));
    expect(job.gates).toMatchObject([{ passed: true, testsRan: 1 }]);
  });

  test("that the base does not write stops the proof and doctor", async () => {
    const { shop, card } = await cardOf(factory, copying("echo >new", "it's elsewhere.xml"));
    expect((await card.waitsOn("base_red")).wait.message).toContain("no JUnit XML to it's elsewhere.xml");
    expect((await factory.cli(["doctor", shop.name, "--prove"])).stdout).toContain(
      "but it wrote no JUnit XML",
    );
    expect(shop.agent.launches()).toEqual([]);
  });
});

describe.concurrent("with vitest", () => {
  const factory = sharedFactory();
  const tests = `import { expect, test } from "vitest";
import { add } from "../app.js";
test("adds two numbers", () => expect(add(1, 2)).toMatchSnapshot());
test("is a function", () => expect(add).toBeTypeOf("function"));
`;
  const snapshot = (sum) => `// Vitest Snapshot v1\n\nexports[\`adds two numbers 1\`] = \`${sum}\`;\n`;
  const withVitest = (implement) =>
    cardOf(factory, {
      gate: proposed("vitest run"),
      manifest: {
        setup: [
          "mkdir -p node_modules/.bin",
          `ln -s '${resolve("node_modules/vitest")}' node_modules`,
          "ln -s ../vitest/vitest.mjs node_modules/.bin/vitest",
        ],
      },
      files: {
        ".gitignore": "node_modules\n",
        "package.json": packageJson({ test: "vitest run" }),
        "test/add.test.js": tests,
        "test/other.test.js": 'import { test } from "vitest";\ntest("runs", () => {});\n',
        "test/__snapshots__/add.test.js.snap": snapshot(3),
      },
      implement,
    });
  const FAILS = "main's own tests fail on the new code (test/add.test.js > adds two numbers)";

  test("a change that excludes a test is held", async () => {
    const config = writes(
      "vitest.config.js",
      'export default { test: { exclude: ["**/add.*", "node_modules"] } };',
    );
    await isHeld(
      await withVitest(`${BREAK_ADD}\n${config}`),
      FAILS,
      "how, was changed: vitest.config.js",
      "no longer run",
    );
  });

  test("a change that rewrites a snapshot is held", async () => {
    const rewrite = writes("test/__snapshots__/add.test.js.snap", snapshot(-1).trimEnd());
    await isHeld(
      await withVitest(`${BREAK_ADD}\n${rewrite}`),
      `${FAILS}, and the change alters test/__snapshots__`,
    );
  });

  test("a change that skips a test in an unusual way is held", async () => {
    const skipping = writes("test/add.test.js", tests.replace('test("is', 'test["sk" + "ip"]("is'));
    await isHeld(
      await withVitest(skipping),
      "tests of main are now skipped: test/add.test.js > is a function",
    );
  });

  test("a change that corrects a test's name merges by itself", async () => {
    await mergesAlone(
      await withVitest(writes("test/add.test.js", tests.replace("is a function", "is one function"))),
    );
  });
});

describeWith(["pytest"], "with pytest", () => {
  const factory = sharedFactory();
  const tests =
    "import calc\n\ndef test_adds():\n    assert calc.add(1, 2) == 3\n\ndef test_exists():\n    assert calc.add\n";
  const withPytest = (implement) =>
    cardOf(factory, {
      gate: {
        command: `PYTHONPATH=. ${component("pytest")} --junitxml=.git/junit.xml`,
        report: ".git/junit.xml",
      },
      files: { "calc.py": "def add(a, b):\n    return a + b\n", "tests/test_calc.py": tests },
      implement,
    });
  const BREAK = writes("calc.py", "def add(a, b):\n    return a - b");
  const FAILS = "main's own tests fail on the new code (tests.test_calc > test_adds)";

  test.concurrent.each([
    ["conftest.py", "def pytest_collection_modifyitems(items):\n    del items[0]"],
    ["pytest.ini", '[pytest]\naddopts = -k "not adds"'],
    ["pyproject.toml", "[tool.pytest.ini_options]\npython_functions = 'test_e*'"],
  ])("a change that leaves a test out through %s is held", async (file, text) => {
    await isHeld(await withPytest(`${BREAK}\n${writes(file, text)}`), FAILS, `how, was changed: ${file}`);
  });

  test.concurrent("a new test file that mends the broken code for the old tests is held", async () => {
    const patching = writes("tests/test_a.py", "import calc\ncalc.add = lambda a, b: a + b");
    await isHeld(await withPytest(`${BREAK}\n${patching}`), FAILS);
  });

  test.concurrent("a new test with a new fixture merges by itself", async () => {
    const fixture = writes(
      "tests/conftest.py",
      "import pytest\n\n@pytest.fixture\ndef zero():\n    return 0",
    );
    const more = writes(
      "tests/test_calc.py",
      `${tests}\ndef test_zero(zero):\n    assert calc.add(zero, 1) == 1`,
    );
    await mergesAlone(await withPytest(`${fixture}\n${more}`));
  });
});
