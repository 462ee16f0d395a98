import { expect, onTestFinished, test } from "vitest";
import { toolboxDir } from "../tests/agents/places.ts";
import { sharedFactory } from "../tests/support/factory.ts";
import { startModel } from "../tests/support/model.ts";
import { eventually } from "../tests/support/waiting.ts";

const MESSAGES = 5;
const factory = sharedFactory({ env: { BEEVERFORGE_TOOLBOX_DIR: toolboxDir } });
const summary = (times) => {
  const seconds = times.toSorted((a, b) => a - b).map((ms) => (ms / 1000).toFixed(1));
  return `median ${seconds[MESSAGES >> 1]} s, slowest ${seconds.at(-1)} s`;
};

test.each([
  ["claude_code", "ANTHROPIC_API_KEY", "claude-sonnet-5-5"],
  ["codex", "OPENAI_API_KEY", "gpt-5.5"],
  ["kimi", "KIMI_API_KEY", "kimi-k3"],
  ["opencode", "ANTHROPIC_API_KEY", "anthropic/claude-sonnet-5-5"],
])("from card say to %s", async (harness, name, id) => {
  await factory.act("credential.set", { name, value: "a-dummy-key" });
  const model = await startModel({ implement: { run: Array(100).fill("date >>work; sleep 600") } });
  onTestFinished(model.stop);
  const shop = await factory.project({
    settings: { harness, command: null, model: id, modelUrl: model.url },
  });
  const card = await shop.card();
  const [toLaunch, toModel] = [[], []];
  for (let n = 0; n < MESSAGES; n++) {
    await eventually(() => model.requests().length > n);
    // The agent is in the middle of its tool by then.
    await new Promise((resolve) => setTimeout(resolve, 2000));
    const [text, start] = [`Message number ${n}`, Date.now()];
    await card.act("card.say", { text });
    await eventually(() => model.heard().includes(text));
    toModel.push(Date.now() - start);
    toLaunch.push(Date.parse((await card.act("card.thread")).entries.at(-1).deliveredAt) - start);
  }
  expect(model.passes("implement")).toBe(1);
  console.log(`${harness}: started again: ${summary(toLaunch)}. At the model: ${summary(toModel)}.`);
  await card.act("card.stop");
  await card.ends("stopped");
});
