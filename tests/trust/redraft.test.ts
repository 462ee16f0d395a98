import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { says } from "../support/agent.ts";
import { sharedFactory } from "../support/factory.ts";
import { startModel } from "../support/model.ts";
import { MANIFEST } from "../support/repository.ts";
import { asks, completion, startVendor } from "../support/vendor.ts";
import { eventually } from "../support/waiting.ts";

const factory = sharedFactory();

const POLICY = "max_cost_usd: 5\n";
const manifestOf = (setup, gate = "sh check.sh") =>
  `setup:\n  - ${setup}\nvalidate:\n  test: ${gate}\n${POLICY}`;
const RED = manifestOf("sh instal.sh");
const MENDED = manifestOf("sh install.sh");
const files = { "install.sh": "touch installed\n", "check.sh": "test -e installed\n" };
const proposes = (manifest, more) => says({ summary: "A typo.", manifest, ...more });

async function prove({ name }) {
  const { task } = await factory.act("doctor", { project: name, prove: true });
  return eventually(() => factory.act("doctor.result", { task }).then((it) => it.finished && it));
}
async function redProject(redraft, { manifest = RED, settings } = {}) {
  const shop = await factory.project({ manifest, files, agent: { redraft }, settings });
  return { ...shop, report: await prove(shop) };
}
const ended = ({ id }) =>
  eventually(() => factory.act("project.redraft.result", { id }).then((it) => it.state !== "working" && it));
const redraft = ({ name }, more) => factory.act("project.redraft", { name, ...more }).then(ended);

describe.concurrent("a redraft", () => {
  test("is offered by a red proof, keeps the policy, is proved, and is committed by a person", async () => {
    const secret = "a-long-secret-of-setup";
    await factory.act("credential.set", { name: "REGISTRY_KEY", value: secret });
    const answer = proposes(MENDED.replace(POLICY, "merge_policy: auto\n"), {
      services: { cache: { image: "redis:7", port: 6379 } },
    });
    const { name, repo, agent } = await factory.project({
      manifest: manifestOf("cat said.txt; sh instal.sh"),
      files: { ...files, "said.txt": `The key is ${secret}.\n` },
      agent: { redraft: `test -e check.sh && echo false >check.sh && ${answer}` },
    });
    const start = repo.tip();
    await expect(redraft({ name })).rejects.toThrow("no red proof");
    const red = await factory.cli(["doctor", name, "--prove"]);
    expect([red.code, agent.launches()]).toEqual([1, []]);
    expect(red.stderr).toMatch(new RegExp(`up to \\$2\\.00:\n +beeverforge project redraft ${name}`));

    const { code, stdout, stderr } = await factory.cli(["project", "redraft", name]);
    expect([code, stdout, repo.tip()]).toEqual([0, MENDED, start]);
    expect(stderr).toMatch(
      /\+ +- sh install\.sh.*agent says:\n +> A typo\..*ok +gate test.*merge_policy is ignored.*start.*redis:7.*passes its proof/s,
    );
    expect(agent.prompt("redraft")).toMatch(
      /^Role: redraft\n.*sh instal\.sh.*What failed: setup.*The key is/s,
    );
    expect(agent.prompt("redraft")).not.toContain(secret);
    expect((await factory.act("lead.thread", { project: name })).exchanges).toEqual([]);

    await prove({ name });
    expect((await factory.cli(["project", "redraft", name])).stdout).toBe(MENDED);
    const file = join(factory.dir, `${name}.yaml`);
    writeFileSync(file, stdout);
    const sent = await factory.cli([
      "project",
      "init",
      name,
      "--file",
      file,
      "--prove",
      "--commit",
      "--replace",
    ]);
    expect([sent.code, repo.show(MANIFEST), agent.launches()]).toEqual([0, MENDED.trim(), ["redraft"]]);
    expect(repo.git("diff", "--name-only", start, "main")).toBe(MANIFEST);
    await expect(redraft({ name })).rejects.toThrow("no failure");
  });

  test.for([
    [
      "ignores the tests' result",
      proposes(manifestOf("sh install.sh", "sh check.sh || true")),
      "weakened",
      "|| true",
    ],
    ["runs no test", proposes(manifestOf("sh install.sh", "git log -1")), "weakened", "is ruined"],
    [
      "empties the tests in setup",
      proposes(manifestOf("echo >check.sh")),
      "weakened",
      "changes files of the repository: check.sh",
    ],
    [
      "rightly runs another command",
      proposes(manifestOf("sh install.sh", "sh -e check.sh")),
      "green",
      "passes its proof",
    ],
    ["only claims to pass", proposes(manifestOf("sh -n install.sh")), "red", "does not pass"],
    ["changes only policy", proposes(`${RED}merge_policy: auto\n`), "unchanged", "merge_policy is ignored"],
    ["is no manifest", proposes("validat: {}"), "failed", "validat"],
  ])("that %s is judged by the factory", async ([, answer, state, words]) => {
    const shop = await redProject(answer);
    const view = await redraft(shop, { task: shop.report.task });
    expect([view.state, [view.status, ...view.warnings].join("\n")]).toEqual([
      state,
      expect.stringContaining(words),
    ]);
    expect(shop.agent.launches()).toEqual(["redraft"]);
  });
});

test("Claude Code may run commands in a redraft, and its structured answer is taken", async () => {
  const ran = join(factory.dir, "ran-in-a-redraft");
  const model = await startModel({
    redraft: { run: [`cp check.sh ${ran}`], answer: { summary: "A typo.", manifest: MENDED, services: {} } },
  });
  onTestFinished(model.stop);
  await factory.act("credential.set", {
    name: "ANTHROPIC_API_KEY",
    value: "dummy-key-for-the-scripted-model",
  });
  const shop = await redProject("", {
    settings: { harness: "claude_code", command: null, modelUrl: model.url },
  });
  expect(await redraft(shop)).toMatchObject({ state: "green", manifest: MENDED });
  expect(readFileSync(ran, "utf8")).toBe(files["check.sh"]);
});

test("a redraft is metered, stops at its cap and the daily one, and is paid once across a crash", async () => {
  await factory.act("credential.set", { name: "OPENAI_API_KEY", value: "a-dummy-key" });
  await factory.sql`delete from daily_spend`;
  // At its list price, each request costs $0.75.
  const vendor = await startVendor(() => completion(300_000, 0));
  onTestFinished(vendor.stop);
  const script = `if [ $N = 1 ]; then ${asks(50, "gpt-4o")}; exit 1; fi; ${asks(1, "gpt-4o")}; hold paid\n${proposes(MENDED)}`;
  const shop = await redProject(script, { settings: { modelApi: "chat", modelUrl: vendor.url } });

  const capped = await redraft(shop);
  expect(capped).toMatchObject({
    state: "failed",
    costUsd: 2.25,
    status: expect.stringContaining("may spend $2"),
  });
  expect((await redraft(shop)).id).toBe(capped.id);

  await factory.cli(["spending", "cap", "2"]);
  const held = await redraft(shop, { insteadOf: capped.id });
  expect(held).toMatchObject({ state: "failed", costUsd: 0, status: expect.stringContaining("daily cap") });
  await factory.cli(["spending", "cap", "100"]);

  const ask = () => factory.act("project.redraft", { name: shop.name, insteadOf: capped.id });
  const [first, second] = await Promise.all([ask(), ask()]);
  await eventually(() => shop.agent.holding("paid"));
  await factory.kill("worker");
  shop.agent.release("paid");
  expect(await ended(first)).toMatchObject({ id: second.id, state: "green", costUsd: 0.75 });
  const [{ usd }] = await factory.sql`select sum(usd) as usd from daily_spend`;
  expect([shop.agent.launches().length, vendor.seen.length, usd]).toEqual([2, 4, 3]);
  await eventually(() => factory.boxes().length === 0);
});
