import { readFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { runsOf, writesShot } from "../trust/artifact-cases.ts";
import { writes } from "../trust/shop.ts";
import { seriousIn } from "./axe.ts";
import { cardPath, press, region, sharedPanel, soon, textOf } from "./panel.ts";

const script = '<script>localStorage.setItem("ran", "yes")</script>';
const pages = {
  "out/report.html": `<!doctype html>${script}`,
  "out/chart.svg": `<svg xmlns="http://www.w3.org/2000/svg">${script}</svg>`,
  "out/page.png": `<!doctype html>${script}`,
};

describeWith(["chromium"], "a gate's artifacts in the panel", () => {
  const panel = sharedPanel();
  let [shop, card] = [];
  const ofGate = (page) => page.getByRole("group", { name: "Artifacts of test", exact: true });

  beforeAll(async () => {
    const command = [
      ...Object.entries(pages).map(([path, text]) => writes(path, text)),
      "ln -s report.html out/latest; for n in 1 2 3 4; do echo $n >out/worker-$n.log; done",
      `if [ -e broken ]; then ${writesShot("out/failure.png")}; exit 1; fi`,
      writesShot("out/cart.png"),
    ].join("\n");
    shop = await panel.factory.project({
      manifest: { validate: { test: { command, artifacts: "out" } } },
      agent: { implement: "touch broken hello.txt", repair: "rm broken" },
    });
    card = await shop.card();
    await card.waitsOn("merge");
  });

  test("pictures are shown, also those from before a repair, with what was left out", async () => {
    const page = await panel.open(cardPath(shop, card), { width: 390 });
    async function isDrawn(link) {
      await link.scrollIntoViewIfNeeded();
      await soon(() => link.locator("img").evaluate((image) => image.naturalWidth)).toBe(40);
    }
    await isDrawn(ofGate(page).getByRole("link", { name: "out/cart.png" }));
    await textOf(ofGate(page)).toContain("Links are not followed: out/latest");
    expect(await ofGate(page).getByRole("link").count()).toBe(7);
    await press(ofGate(page), "Show all 8 files");
    await soon(() => ofGate(page).getByRole("link").count()).toBe(8);

    await page.getByText("Artifacts of other runs").click();
    await isDrawn(page.getByRole("link", { name: "out/failure.png" }).first());
    expect(await seriousIn(page)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(390);
  });

  test.each(Object.entries(pages))(
    "%s is saved and not run, by its link and by its address",
    async (path, text) => {
      const page = await panel.open(cardPath(shop, card));
      const link = ofGate(page).getByRole("link", { name: path });
      const url = await link.getAttribute("href");
      for (const open of [() => link.click(), () => page.evaluate((it) => location.assign(it), url)]) {
        const [download] = await Promise.all([page.waitForEvent("download"), open()]);
        expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
          path.slice(4),
          `${text}\n`,
        ]);
      }
      expect(await page.evaluate(() => [location.pathname, localStorage.getItem("ran")])).toEqual([
        "/card",
        null,
      ]);
    },
  );

  test("a page would not run even if it were served as one", async () => {
    panel.allow(/sandboxed|Content Security Policy/);
    const { url } = (await runsOf(card)).at(-1).files.find(({ path }) => path === "out/report.html");
    async function asPage(route) {
      const response = await route.fetch();
      const headers = { ...response.headers(), "content-type": "text/html", "content-disposition": "inline" };
      await route.fulfill({ response, headers });
    }
    const page = await panel.open(url, { prepare: (it) => it.route(`**${url}`, asPage) });
    expect(await page.evaluate(() => [document.scripts.length, origin])).toEqual([1, "null"]);
    await page.goto(cardPath(shop, card));
    expect(await page.evaluate(() => localStorage.getItem("ran"))).toBeNull();
  });

  test("a viewer is told why the files of a box with credentials do not open", async () => {
    const { factory } = panel;
    await factory.sql`update kept_files set role = 'operator'`;
    await factory.act("person.set", { login: "watcher", role: "viewer" });
    const page = await panel.visit(await panel.link("watcher"));
    await page.goto(cardPath(shop, card));
    await textOf(ofGate(page)).toMatch(/out\/cart.png \d+ bytes\n.*had credentials/s);
    expect(await ofGate(page).getByRole("link").count()).toBe(0);
  });

  test("a file that has been removed is said to be", async () => {
    await panel.factory.sql`delete from kept_files`;
    const page = await panel.open(cardPath(shop, card));
    await textOf(ofGate(page)).toMatch(/out\/cart.png \d+ bytes · no longer kept/);
    expect(await region(page, "Gates").getByRole("link").count()).toBe(0);
  });
});
