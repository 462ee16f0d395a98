import { existsSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { says } from "../support/agent.ts";
import { sharedFactory } from "../support/factory.ts";
import { imageParts, png } from "../support/images.ts";
import { startModel } from "../support/model.ts";
import { startTap } from "../support/tap.ts";
import { eventually } from "../support/waiting.ts";
import { toolboxDir } from "./places.ts";
import { teamFiles } from "./team.ts";

const factory = sharedFactory({ env: { BEEVERFORGE_TOOLBOX_DIR: toolboxDir } });

const [first, second] = [10, 20].map((shade) => ({
  name: `shot-${shade}.png`,
  data: png(40, 30, shade).toString("base64"),
}));

async function cardWithImage(shop) {
  const ticket = { project: shop.name, title: "Say hello", todo: true, attachments: [first] };
  return shop.at((await factory.act("card.create", ticket)).id);
}

test.each([
  ["claude_code", "ANTHROPIC_API_KEY", "claude-sonnet-5-5"],
  ["codex", "OPENAI_API_KEY", "gpt-5.5"],
  ["kimi", "KIMI_API_KEY", "kimi-k3"],
  ["opencode", "ANTHROPIC_API_KEY", "anthropic/claude-sonnet-5-5"],
])(
  "%s is steered, asks, and gets the answer in one conversation, with each image once",
  async (harness, name, id) => {
    await factory.act("credential.set", { name, value: "a-dummy-key" });
    const busy = join(mkdtempSync(join(factory.dir, "signal-")), "busy");
    const run = ["echo 30 >first-step", `touch ${busy}; sleep 600`];
    const model = await startModel({ implement: { run } });
    onTestFinished(model.stop);
    const tap = await startTap(model.url);
    const settings = { harness, command: null, model: id, modelUrl: tap.url };
    const shop = await factory.project({
      manifest: { merge_policy: "auto" },
      files: teamFiles("Do as on main"),
      settings,
    });
    const card = await cardWithImage(shop);
    await eventually(() => existsSync(busy));
    expect(imageParts(tap.bodies[0])).toEqual([first.data]);
    expect(tap.bodies[0]).toContain("Do as on main, says the skill's description");
    model.script({ implement: { say: '{"question": "Seconds or minutes?"}' } });
    await card.act("card.say", { text: "Make it sixty", attachments: [second] });
    await card.waitsOn("question");

    model.script({ implement: { say: '{"summary": "It is in seconds."}' } });
    model.forget();
    await card.answer("resume", { note: "Seconds, please" });
    expect((await card.ends("done")).report.summary).toBe("It is in seconds.");
    const conversation = JSON.stringify(JSON.parse(model.heard()).at(-1).messages);
    expect(conversation).toMatch(/first-step.*Make it sixty.*Seconds or minutes.*Seconds, please/);
    expect([conversation.split("Make it sixty").length - 1, model.passes("implement")]).toEqual([1, 1]);
    expect(imageParts(tap.bodies.at(-1))).toEqual([first.data, second.data]);
    expect(shop.repo.show("first-step")).toBe("30");
  },
);

test("a command finds the attachments outside the workspace, as a writer and as a reviewer", async () => {
  const approves = says({ verdict: "approve", summary: "Fine", criteria: [] });
  const shop = await factory.project({
    manifest: { review_mode: "blocking", merge_policy: "auto" },
    agent: {
      implement: 'base64 -w0 "$BEEVERFORGE_ATTACHMENTS"/* >seen.txt',
      review: `cp "$(tail -n 1 "$PROMPT" | sed 's/.* is //')/${first.name}" "$DIR/reviewed.png"\n${approves}`,
    },
  });
  await (await cardWithImage(shop)).ends("done");
  expect(shop.repo.show("seen.txt")).toBe(first.data);
  expect(readFileSync(join(shop.agent.dir, "reviewed.png"), "base64")).toBe(first.data);
  expect(shop.repo.git("ls-tree", "-r", "--name-only", "main")).not.toContain(first.name);
});
