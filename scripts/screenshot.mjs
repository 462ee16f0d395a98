// Makes docs/panel.png, docs/card.png and docs/before-after.png from the demo. Run `npm run build` first.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const inProject = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const found = process.env.CHROMIUM_BIN || candidates.find(existsSync);
  if (found) return found;
  console.error("Chromium is missing. Install it, or set CHROMIUM_BIN.");
  process.exit(1);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

async function signInLink(output) {
  for await (const line of createInterface(output)) {
    const link = /Sign in: +(\S+)/.exec(line)?.[1];
    if (link) return link;
  }
  throw new Error("The demo did not start. Its own words are above.");
}

async function photograph(executablePath, link) {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-quic"];
  const browser = await chromium.launch({ executablePath, args });
  try {
    const page = await browser.newPage({ viewport: { width: 1100, height: 1150 }, colorScheme: "light" });
    await page.goto(link);
    await page
      .getByRole("link", { name: /passed$/ })
      .nth(1)
      .waitFor();
    await page.screenshot({ path: inProject("docs/panel.png") });
    await page.getByRole("link", { name: "Sell caps" }).click();
    await page.getByRole("tab", { name: "Diff" }).click();
    await page.locator("[data-row] .text-keyword").first().waitFor();
    await page.screenshot({ path: inProject("docs/card.png") });
    await page.setViewportSize({ width: 1400, height: 1500 });
    await page.getByRole("tab", { name: "Before and after" }).click();
    const panel = page.getByRole("tabpanel");
    await panel.getByRole("img").nth(1).waitFor();
    await panel.evaluate((it) => Promise.all([...it.querySelectorAll("img")].map((image) => image.decode())));
    const { x, y, width, height } = await panel.boundingBox();
    const clip = { x: x - 16, y: y - 56, width: width + 32, height: height + 72 };
    await page.screenshot({ path: inProject("docs/before-after.png"), clip });
  } finally {
    await browser.close();
  }
}

const executablePath = findChromium();
const cli = inProject("dist/cli.js");
const dir = mkdtempSync(join(tmpdir(), "beeverforge-screenshot-"));
// Away from the checkout's .env and the developer's own installation.
const apart = { cwd: dir, env: { PATH: process.env.PATH, HOME: dir, BEEVERFORGE_HOME: dir } };
const up = spawn(process.execPath, [cli, "up", "--demo", "--port", await freePort()], {
  ...apart,
  stdio: ["ignore", "pipe", "inherit"],
});
const ended = once(up, "exit");
try {
  const link = await signInLink(up.stdout);
  for (const card of ["1", "2", "3", "5"]) {
    execFileSync(process.execPath, [cli, "card", "wait", "demo", card], { ...apart, stdio: "pipe" });
  }
  await photograph(executablePath, link);
} finally {
  up.kill();
  await ended;
  rmSync(dir, { recursive: true, force: true });
}
