import { expect } from "vitest";

export const addTest = `import assert from "node:assert";
import { test } from "node:test";
import { add } from "../app.js";

test("adds", () => assert.equal(add(1, 2), 3));
`;

export const packageJson = (scripts, more = {}) =>
  JSON.stringify({ type: "module", scripts, ...more }, null, 2);

/** A module with one test, for Node's own runner. */
const shopFiles = {
  "package.json": packageJson({ test: "node --test" }),
  "app.js": "export const add = (a, b) => a + b;\n",
  "test/add.test.js": addTest,
};

export const BREAK_ADD = "sed -i.old 's/a + b/a - b/' app.*; rm app.*.old";

/** Shell that writes a file. */
export const writes = (path, text) =>
  `mkdir -p "$(dirname '${path}')"; cat >'${path}' <<'TEXT'\n${text}\nTEXT`;

/** A card in a new project that merges by itself, if it may. */
export async function cardOf(
  factory,
  { gate = "node --test", manifest, files, implement, agent, prepare, settings },
) {
  const shop = await factory.project({
    manifest: { validate: { test: gate }, merge_policy: "auto", repair_max_attempts: 0, ...manifest },
    files: { ...shopFiles, ...files },
    agent: { implement, ...agent },
    settings,
  });
  await prepare?.(shop);
  return { shop, card: await shop.card() };
}

/** The card waits for a person, and both it and its pull request say why. */
export async function isHeld({ shop, card }, ...reasons) {
  const job = await card.waitsOn("merge");
  for (const reason of reasons) {
    expect(job.wait.message).toContain(reason);
    expect(job.pullRequest.body).toContain(reason);
  }
  expect(shop.repo.merges()).toEqual([]);
  return job;
}

export async function mergesAlone({ shop, card }) {
  const job = await card.ends("done");
  expect(shop.repo.merges()).toHaveLength(1);
  return job;
}
