import { cpSync, mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import {
  boxRunnerConformance,
  metricsSinkConformance,
  sessionStoreConformance,
  tokenPoolConformance,
} from "beeverforge/conformance";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../support/boxes.ts";
import { sharedFactory } from "../support/factory.ts";
import { startModel } from "../support/model.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { eventually } from "../support/waiting.ts";
import { folderOf } from "./outside/folder.mjs";
import outside from "./outside/index.mjs";
import { providersOf } from "./providers.ts";

const machine = await sandboxProcess("process");
const at = (name) => join(machine.folder, name);
const settings = { OUTSIDE_DIR: at("data"), OUTSIDE_URL: machine.url, OUTSIDE_TOKEN: machine.token };
afterAll(() => machine.dispose());

describe("the exported suites, on an add-on", () => {
  async function opened(port, kind = "files") {
    const dir = mkdtempSync(at("suite"));
    const make = await providersOf(outside, { ...settings, OUTSIDE_DIR: dir });
    return { dir, reopen: () => make(port, kind) };
  }
  tokenPoolConformance(async () => {
    const { dir, reopen } = await opened("token_pool");
    const set = (...names) =>
      names.map((name) =>
        folderOf(dir, "keys").put(name, { name, value: `value of ${name}`, pausedUntil: null }),
      );
    return { pool: reopen(), reopen, set };
  });
  sessionStoreConformance(async () => ({
    store: (await opened("session_store")).reopen(),
    jobs: ["a", "b"],
  }));
  metricsSinkConformance(async () => ({ sink: (await opened("metrics_sink")).reopen() }));
  boxRunnerConformance(async () => {
    const { reopen } = await opened("box_runner", "other-machine");
    return { runner: reopen(), reopen };
  });
});

describe("add-ons from outside the tree", () => {
  const addon = (name, body, shape = "") =>
    `import { defineAddon, z } from "beeverforge/addon";
    export default defineAddon({ name: "${name}", settings: z.object({${shape}}), register(registry) { ${body} } });`;
  const broken = {
    "syntax.mjs": ["export default {", /Unexpected end/],
    "empty.mjs": ["export const other = 1;", /default export/],
    "throws.mjs": [
      addon("throws", 'registry.register("notifier", "half", () => null); throw new Error("No luck");'),
      /No luck/,
    ],
    "unset.mjs": [addon("unset", "", "UNSET_URL: z.url()"), /UNSET_URL/],
    "built-in.mjs": [
      addon(
        "built-in",
        'registry.register("notifier", "half", () => null).register("tracker", "local", () => null);',
      ),
      /tracker local clashes with that of BeeverForge/,
    ],
    "describes.mjs": [
      addon("describes", 'registry.describe("github", { label: "Mine" });'),
      /It describes github/,
    ],
    "rival.mjs": [
      addon("rival", 'registry.register("token_pool", "files", () => null);'),
      /token_pool files clashes with that of the add-on outside/,
    ],
  };
  cpSync(join(import.meta.dirname, "outside"), at("outside"), { recursive: true });
  writeFiles(machine.folder, {
    ...Object.fromEntries(Object.entries(broken).map(([name, [code]]) => [name, code])),
    "careless.mjs": addon(
      "careless",
      `setTimeout(() => { throw new Error("Late"); }, 100); Promise.reject(new Error("Lost"));
      registry.register("harness", "picky", () => { throw new Error("Not today"); });
      registry.register("notifier", "stuck", () => ({ notify: () => import("node:net").then((net) => new Promise(() => net.connect(1, "127.0.0.1"))) }));`,
    ),
    "readme.mjs": /```js\n(.*?)```/s.exec(readFileSync("docs/addons.md", "utf8"))[1],
  });
  const listed = [
    at("outside/index.mjs"),
    ...["careless.mjs", "readme.mjs", "nowhere", ...Object.keys(broken)].map(at),
    "no-such-package",
  ];
  const factory = sharedFactory({
    env: {
      ...settings,
      ENDINGS_FILE: at("endings"),
      BEEVERFORGE_ADDONS: listed.join(", "),
      ...Object.fromEntries(
        ["TOKEN_POOL", "SESSION_STORE", "METRICS_SINK"].map((port) => [`BEEVERFORGE_${port}`, "files"]),
      ),
    },
  });

  test("doctor names each broken one, and nothing of it is used", async () => {
    const { checks } = JSON.parse((await factory.cli(["doctor", "--json"])).stdout);
    const said = (name) =>
      checks.find((it) => it.name === `add-on ${name}` && it.status === "failed")?.message;
    for (const [name, [, cause]] of Object.entries(broken)) expect(said(at(name))).toMatch(cause);
    expect([said(at("nowhere")), said("no-such-package")]).toEqual([
      `There is no ${at("nowhere")}.`,
      "No such package is installed.",
    ]);
    expect(await factory.act("adapters")).toMatchObject({
      notifier: ["panel", "stuck", "file"],
      box_runner: ["other-machine"],
    });
    await eventually(() => factory.output.includes("Late"));
    await factory.act("credential.set", { name: "SOME_KEY", value: "dummy-value" });
    expect(factory.output).not.toContain("is started again");
  });

  test("a job runs on an add-on's machine and key, goes on from its session, and is metered in its sink", async () => {
    const key = "dummy-key-from-the-pool";
    folderOf(at("data"), "keys").put("ANTHROPIC_API_KEY", {
      name: "ANTHROPIC_API_KEY",
      value: key,
      pausedUntil: null,
    });
    const model = await startModel(
      { implement: { run: ["pwd >place.txt", "echo remembered", "true", "true"] } },
      { key },
    );
    onTestFinished(model.stop);
    const shop = await factory.project({
      manifest: { effort_budget_turns: 2 },
      settings: { harness: "claude_code", command: null, modelUrl: model.url, runner: "other-machine" },
    });
    const card = await shop.card();
    const { id } = await card.waitsOn("budget");
    expect(readdirSync(at("data/sessions"))).toEqual([id]);

    shop.setManifest({ merge_policy: "auto" });
    await card.answer("resume");
    const job = await card.ends("done");
    expect(model.passes("implement")).toBe(1);
    expect(shop.repo.show("place.txt")).toContain(machine.stateDir);
    expect(readdirSync(at("data/metrics"))).toHaveLength(2);
    expect(await factory.act("metrics", { by: ["project"] })).toMatchObject([
      { passes: 2, costUsd: expect.closeTo(job.costUsd) },
    ]);
    expect(await factory.sql`select 1 from pass_metrics`).toEqual([]);
    expect([
      await machine.box.list(),
      readdirSync(at("data/boxes")),
      readdirSync(at("data/sessions")),
    ]).toEqual([[], [], []]);
    await eventually(() => readFileSync(at("endings"), "utf8").includes(id));
    await eventually(() => factory.output.includes("ECONNREFUSED"));
    expect(factory.output).not.toContain("is started again");
  });
});
