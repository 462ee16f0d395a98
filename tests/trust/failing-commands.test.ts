import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { component, describeWith } from "../support/components.ts";
import { sharedFactory } from "../support/factory.ts";
import { addTest, BREAK_ADD, cardOf, mergesAlone, packageJson } from "./shop.ts";

describe.concurrent("a failing command", () => {
  const factory = sharedFactory();

  test.each([
    ["node --test 2>&1 | tee log", BREAK_ADD],
    ["node --check app.js && node --test\necho finished", BREAK_ADD],
    ["node --check app.js && node --test\necho finished", "echo '}' >>app.js"],
  ])("is red in the gate %j, after %j", async (gate, implement) => {
    const { shop, card } = await cardOf(factory, { gate, implement });
    expect((await card.waitsOn("gates")).gates).toMatchObject([{ name: "test", passed: false }]);
    expect(shop.repo.merges()).toEqual([]);
  });

  test("a gate may ask for pipefail itself", async () => {
    await mergesAlone(
      await cardOf(factory, { gate: "set -o pipefail; node --test | tee log", implement: "echo >new" }),
    );
  });

  test.each(["setup", "after_checkout"])("is red in a pipe of %s, before any pass", async (key) => {
    const { shop, card } = await cardOf(factory, {
      manifest: { [key]: "false | cat" },
      implement: "echo >new",
    });
    expect((await card.waitsOn("base_red")).wait.message).toContain('"false | cat" failed');
    expect(shop.agent.launches()).toEqual([]);
  });

  test("makes test_inventory unreadable", async () => {
    const manifest = { test_inventory: "false | sort" };
    const { card } = await cardOf(factory, { manifest, implement: "echo >new" });
    expect((await card.waitsOn("merge")).wait.message).toContain("test_inventory could not be read");
  });
});

describeWith(["docker"], "in a container", () => {
  const factory = sharedFactory({ env: { DOCKER_HOST: process.env.DOCKER_HOST } });

  function imageWith(name, shell) {
    const input = `FROM ${component("docker")}\nRUN ${shell}\n`;
    execFileSync("docker", ["build", "--quiet", "--network=none", "--tag", name, "-"], {
      input,
      stdio: "pipe",
    });
    return { box: "container", image: name, command: BREAK_ADD };
  }

  test("an image without bash is refused by the proof, if its sh has no pipefail", async () => {
    const { shop, card } = await cardOf(factory, {
      settings: imageWith("local/only-dash", "rm /usr/bin/bash"),
    });
    const job = await card.waitsOn("box");
    expect(job.wait.message).toMatch(/cannot tell that a command in a pipe has failed.*\nAdd bash/);
    expect(job.steps.map(({ name }) => name)).not.toContain("implement");
    expect((await factory.cli(["doctor", shop.name])).stdout).toContain("has no bash");
  });

  test("what setup built on the base does not stand in for the change", async () => {
    const { card } = await cardOf(factory, {
      manifest: { setup: "npm install --offline --no-package-lock" },
      files: {
        ".gitignore": "dist\n",
        "package.json": packageJson({ prepare: "node bundle.cjs" }),
        "bundle.cjs": 'require("fs").cpSync("app.js", "dist/app.js");',
        "test/add.test.js": addTest.replace("../app.js", "../dist/app.js"),
      },
      settings: { box: "container", image: component("docker"), command: BREAK_ADD },
    });
    await card.waitsOn("gates");
  });

  test("an image without bash is used, if its sh has pipefail", async () => {
    const settings = imageWith("local/only-sh", "mv /usr/bin/bash /usr/bin/sh");
    const { card } = await cardOf(factory, { gate: "node --test | cat", settings });
    await card.waitsOn("gates");
  });
});
