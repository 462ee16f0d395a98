import { readdirSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { browserBehaviours, photographing } from "../pictures/browsers.ts";
import { serverBehaviours, serverSuite } from "../sandbox/servers.ts";
import { scratchFolder, writeFiles } from "../support/boxes.ts";
import { eventually } from "../support/waiting.ts";

function environments(folder) {
  const read = (pid, file) => {
    try {
      return readFileSync(`/proc/${pid}/${file}`, "utf8");
    } catch {
      return "";
    }
  };
  return readdirSync("/proc")
    .filter((pid) => read(pid, "cmdline").includes(`--user-data-dir=${folder}`))
    .map((pid) => read(pid, "environ"));
}

describe("web servers in process boxes", () => {
  const suite = serverSuite("process", { env: { SANDBOX_SECRET: "of the sandbox" } });
  serverBehaviours(suite, ["open"]);
  browserBehaviours(suite, () => ({ command: `node ${resolve("node_modules/vite/bin/vite.js")}` }));

  test.runIf(process.platform === "linux")(
    "the browser has none of the sandbox's variables, and ends with the sandbox",
    async () => {
      const site = await photographing(suite, { "index.html": "Tea" });
      await site.picture("/");
      const { stateDir } = suite.sandbox;
      expect(environments(stateDir)).not.toEqual([]);
      expect(environments(stateDir).join()).not.toContain("SANDBOX_SECRET");
      await suite.sandbox.stop("SIGKILL");
      await eventually(() => environments(stateDir).length === 0);
      await suite.sandbox.start();
      expect((await site.picture("/")).end).toBe("taken");
    },
  );
});

describe("a browser from the toolbox's folder", () => {
  const toolboxDir = scratchFolder();
  writeFiles(toolboxDir, { chromium: "#!/bin/sh\necho 'libnss3.so is missing' >&2; exit 127" });
  const suite = serverSuite("process", { toolboxDir });
  afterAll(() => rmSync(toolboxDir, { recursive: true }));

  test("one that does not run says why", async () => {
    const site = await photographing(suite, { "index.html": "Tea" });
    expect(await site.picture("/")).toEqual({
      end: "no_browser",
      reason: expect.stringContaining("libnss3.so is missing"),
    });
  });
});
