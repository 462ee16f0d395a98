import { expect, test } from "vitest";
import { sharedFactory } from "../support/factory.ts";

const factory = sharedFactory();

test("a log's parts are bounded, have their listed lengths, and add up to the log", async () => {
  const shop = await factory.project({
    manifest: { validate: { test: "echo gated" } },
    agent: { implement: "seq -f 'één 🐝 %050.0f' 6000; echo hello >hello.txt" },
  });
  const card = await shop.card();
  const { steps } = await card.waitsOn("merge");
  async function read(of) {
    const { parts } = await card.act("card.log-parts", of);
    const texts = [];
    for (const { from, to } of parts) {
      const { entries } = await card.act("card.log-part", { ...of, from, to });
      texts.push(entries.map(({ text }) => text).join(""));
    }
    expect(texts.map(({ length }) => length)).toEqual(parts.map(({ units }) => units));
    return texts;
  }

  const texts = await read({});
  expect(texts.join("")).toBe(await card.log());
  expect(texts.length).toBeGreaterThan(3);
  expect(Math.max(...texts.map(({ length }) => length))).toBeLessThanOrEqual(128 * 1024);
  expect(await read({ key: steps.find(({ name }) => name === "gate: test").key })).toEqual(["gated\n"]);
});
