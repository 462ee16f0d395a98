import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { reservePort } from "../main/up/ports.ts";
import { addShop, visit } from "../tests/previews/shop.ts";
import { imageWithVite, viteCommand, viteFiles } from "../tests/previews/vite.ts";
import { component, describeWith } from "../tests/support/components.ts";
import { clearDocker, dockerEnv } from "../tests/support/containers.ts";
import { startFactory } from "../tests/support/factory.ts";
import { eventually } from "../tests/support/waiting.ts";
import { median } from "./speed/work.ts";

const ROUNDS = 11;

/** From starting Vite on this machine, with no factory, to its first page. */
async function ownStart(folder) {
  const port = await reservePort();
  const began = performance.now();
  const args = [resolve("node_modules/vite/bin/vite.js"), "--host", "127.0.0.1", "--port", String(port)];
  const vite = spawn(process.execPath, args, { cwd: folder, stdio: "ignore" });
  while (!(await fetch(`http://127.0.0.1:${port}/`).catch(() => null))) await sleep(10);
  const ms = performance.now() - began;
  vite.kill();
  await once(vite, "exit");
  return ms;
}

describeWith(["docker"], "previews", () => {
  test("from asking for a preview to its first page, on a prepared base", async () => {
    const factory = await startFactory({ env: dockerEnv(), embedded: true });
    onTestFinished(async () => {
      await clearDocker(factory);
      await factory.stop();
    });
    const image = imageWithVite(component("docker"), "local/vite:bench");
    const shop = await addShop(factory, {
      preview: { command: viteCommand },
      manifest: { setup: ["true"] },
      files: viteFiles,
      settings: { box: "container", image, command: "sed -i s/Closed/Hello/ greeting.ts" },
    });
    const card = await shop.card();
    await card.waitsOn("merge");
    const [whole, own] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      await eventually(() => execFileSync("docker", ["ps", "--all", "--quiet"]).length === 0);
      own.push(await ownStart(shop.repo.path));
      const began = performance.now();
      expect((await (await visit(card)).get()).text).toContain("/@vite/client");
      whole.push(performance.now() - began);
      await card.act("preview.stop");
    }
    const [ours, vite] = [whole, own].map((times) => Math.round(median(times)));
    const slowest = Math.round(Math.max(...whole));
    console.log(
      `First page after ${ours} ms (slowest ${slowest}). Vite's own start: ${vite} ms. Ours: ${ours - vite} ms.`,
    );
  });
});

test("100 waiting cards with previews declared", { timeout: 3_600_000 }, async () => {
  const factory = await startFactory({ embedded: true, slots: 3 });
  onTestFinished(factory.stop);
  const shop = await addShop(factory, { settings: { maxWaitingPullRequests: 200 } });
  const cards = [];
  for (let count = 0; count < 100; count++) cards.push(await shop.card());
  for (const card of cards) await card.waitsOn("merge");
  const available = (await Promise.all(cards.map((card) => card.act("preview.show")))).filter(
    (it) => it.available,
  );
  await sleep(2000);
  console.log(
    `${available.length} waiting cards have a preview to open, and hold ${factory.boxes().length} boxes.`,
  );
  expect([available.length, factory.boxes()]).toEqual([100, []]);
});
