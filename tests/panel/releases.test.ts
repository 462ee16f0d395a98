import { expect, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { deployedProject, SHORT_MINUTES } from "../support/deployer.ts";
import { seriousIn } from "./axe.ts";
import { button, cardPath, press, region, sharedPanel, signInAgain, soon, textOf } from "./panel.ts";

describeWith(["chromium"], "releases in the panel", () => {
  const { factory, open, allow } = sharedPanel({ env: { BEEVERFORGE_POLL_SECONDS: "2" } });
  const releasesOf = (shop, options) => open(`/releases?project=${shop.name}`, options);
  const item = (page, shop, card) => page.getByRole("article", { name: `${shop.name} #${card.id}` });

  async function waiting(shop, title) {
    const card = await shop.card(title);
    await card.waitsOn("promote");
    return card;
  }

  async function picture(page, name) {
    expect(await seriousIn(page)).toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
  }

  test("a second card's question follows the first one's version, and a version that is too low is marked", async () => {
    allow(/status of 403/);
    const shop = await deployedProject(factory);
    const [first, second] = [await waiting(shop, "Sell caps"), await waiting(shop, "Sell hats")];
    const page = await releasesOf(shop);
    await textOf(item(page, shop, second)).toContain("as v1.0.1?");
    await item(page, shop, first).getByLabel("Version").fill("3.0.0");
    await press(item(page, shop, first), "Approve the release");
    await signInAgain(page);
    await textOf(item(page, shop, second)).toContain("as v3.0.1?");

    await item(page, shop, second).getByLabel("Version").fill("2.0.0");
    await press(item(page, shop, second), "Approve the release");
    await textOf(region(page, "Release decisions")).toMatch(
      /Sell hats.*Not released.*2\.0\.0 is not above v3\.0\.0.*Sell caps.*v3\.0\.0/s,
    );
    await textOf(item(page, shop, second)).toContain("Nothing was tagged");
    await picture(page, "releases-not-released");
    await press(item(page, shop, second), "Approve the release");
    await textOf(item(page, shop, second)).toContain("Released to prod in v3.0.1.");
    expect(shop.repo.tags()).toEqual(["v1.0.0", "v3.0.0", "v3.0.1"]);

    shop.deployer.health.staging = 500;
    await textOf(page.getByRole("listitem", { name: "staging" })).toContain("Not healthy");
  });

  test("on a phone, a production that goes red shows on Needs you, is rolled back there, and its cards say so", async () => {
    allow(/status of 40[03]/);
    const shop = await deployedProject(factory);
    const good = shop.repo.tip();
    const leaky = await waiting(shop, "Leaky");
    await leaky.answer("approve");
    await leaky.ends("done");
    const next = await waiting(shop, "Next");
    const page = await open("/", { width: 390 });
    shop.deployer.health.prod = 503;
    const alert = region(page, `Production of ${shop.name} is red`);
    await textOf(alert).toContain("answers 503");
    await picture(page, "phone-red-production");

    await press(alert, "Roll back…");
    const dialog = page.getByRole("dialog", { name: `Roll back ${shop.name}` });
    await textOf(dialog).toMatch(/again as v1\.0\.2, in place of v1\.0\.1.*#1 Leaky/s);
    await dialog.getByLabel("New version").fill("1.0.1");
    await press(dialog, "Roll back to v1.0.0");
    await soon(() => dialog.getByLabel("New version").getAttribute("aria-invalid")).toBe("true");
    await picture(page, "phone-rollback");
    await dialog.getByLabel("New version").fill("1.0.2");
    await press(dialog, "Roll back to v1.0.0");
    await signInAgain(page);
    await textOf(dialog).toContain("v1.0.2 is tagged");
    expect(shop.repo.tip("v1.0.2")).toBe(good);
    shop.deployer.health.prod = 200;
    await press(dialog, "Close");
    await alert.waitFor({ state: "detached" });
    await textOf(item(page, shop, next)).toMatch(/#1 Leaky was rolled back.*as v1\.0\.3\?/s);

    await page.goto(cardPath(shop, leaky));
    await textOf(region(page, "Delivery")).toContain("Rolled back");
    expect(await region(page, "Delivery").innerText()).not.toMatch(/v1\.0\.|prod/);
    await leaky.act("card.revert");
    await textOf(region(page, "Delivery")).toMatch(/Reverted.*Card #3/s);
    expect(await page.locator("main").innerText()).not.toContain("unless it is reverted");
    await picture(page, "phone-reverted-card");
  });

  test("a rollback is still offered after a revert is chosen, and is refused if the releases change under its dialog", async () => {
    allow(/status of 409/);
    const shop = await deployedProject(factory, SHORT_MINUTES);
    const card = await waiting(shop, "Harmful");
    shop.deployer.health.prod = 503;
    await card.answer("approve");
    await card.waitsOn("deploy");
    await card.answer("revert");
    await card.ends("discarded");
    const page = await releasesOf(shop);
    await region(page, `Production of ${shop.name} is red`).waitFor();
    await picture(page, "releases-red");
    await press(region(page, "Environments"), "Roll back…");
    await button(page, "Roll back to v1.0.0").waitFor();
    shop.repo.git("tag", "v1.5.0");
    await press(page, "Roll back to v1.0.0");
    await textOf(page.getByRole("dialog")).toContain("The latest release is v1.5.0 by now");
    expect(shop.repo.tags()).toEqual(["v1.0.0", "v1.0.1", "v1.5.0"]);
  });

  test("an open Insights page counts a merge whose job goes on, and then its delivery", async () => {
    const shop = await deployedProject(factory);
    const old = shop.repo.tip();
    shop.deployer.runs.staging = () => old;
    const page = await open(`/insights?project=${shop.name}`);
    await textOf(region(page, "Cards merged")).toMatch(/^Cards merged\s+0\s/);
    const card = await shop.card();
    await textOf(region(page, "Cards merged")).toMatch(/^Cards merged\s+1\s/);
    await textOf(region(page, "Delivered")).toMatch(/^Delivered\s+0\s/);
    shop.deployer.follow(shop.repo);
    await card.waitsOn("promote");
    await card.answer("approve");
    await textOf(region(page, "Delivered")).toMatch(/^Delivered\s+1\s/);
  });
});
