import { existsSync, mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sharedFactory } from "../support/factory.ts";
import { startModel } from "../support/model.ts";
import { eventually } from "../support/waiting.ts";
import { toolboxDir } from "./places.ts";

const factory = sharedFactory({ env: { BEEVERFORGE_TOOLBOX_DIR: toolboxDir } });

test.each([
  ["claude_code", "ANTHROPIC_API_KEY", "claude-sonnet-5-5"],
  ["codex", "OPENAI_API_KEY", "gpt-5.5"],
  ["kimi", "KIMI_API_KEY", "kimi-k3"],
  ["opencode", "ANTHROPIC_API_KEY", "anthropic/claude-sonnet-5-5"],
])("%s is steered, asks, and gets the answer, all in one conversation", async (harness, name, id) => {
  await factory.act("credential.set", { name, value: "a-dummy-key" });
  const busy = join(mkdtempSync(join(factory.dir, "signal-")), "busy");
  const run = ["echo 30 >first-step", `touch ${busy}; sleep 600`];
  const model = await startModel({ implement: { run } });
  onTestFinished(model.stop);
  const settings = { harness, command: null, model: id, modelUrl: model.url };
  const shop = await factory.project({ manifest: { merge_policy: "auto" }, settings });
  const card = await shop.card();
  await eventually(() => existsSync(busy));
  model.script({ implement: { say: '{"question": "Seconds or minutes?"}' } });
  await card.act("card.say", { text: "Make it sixty" });
  await card.waitsOn("question");

  model.script({ implement: { say: '{"summary": "It is in seconds."}' } });
  model.forget();
  await card.answer("resume", { note: "Seconds, please" });
  expect((await card.ends("done")).report.summary).toBe("It is in seconds.");
  const conversation = JSON.stringify(JSON.parse(model.heard()).at(-1).messages);
  expect(conversation).toMatch(/first-step.*Make it sixty.*Seconds or minutes.*Seconds, please/);
  expect([conversation.split("Make it sixty").length - 1, model.passes("implement")]).toEqual([1, 1]);
  expect(shop.repo.show("first-step")).toBe("30");
});
