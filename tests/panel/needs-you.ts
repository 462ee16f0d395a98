import { expect, test } from "vitest";
import { eventually } from "../support/waiting.ts";
import { button, press, soon, textOf } from "./panel.ts";
import { catchNotifications, waitOf } from "./waits.ts";

export function needsYouTests({ factory, open, allow }) {
  test("waits of all projects are listed oldest first, counted in the title, and answered in place", async () => {
    const shop = await factory.project();
    const older = await shop.card("Older");
    await older.waitsOn("merge");
    const page = await open("/", { prepare: catchNotifications });
    await textOf(waitOf(page, shop, older)).toContain("1 gate passed");
    const count = (await factory.act("inbox")).waits.length;
    await press(page, "Notify me");
    await button(page, "Stop notifying me").waitFor();

    const other = await factory.project({ manifest: { validate: {} } });
    const newer = await other.card("Newer");
    await button(waitOf(page, other, newer), "Resume").waitFor();
    expect((await page.locator("article h2").allInnerTexts()).slice(-2)).toEqual(["Older", "Newer"]);
    await soon(() => page.title()).toBe(`(${count + 1}) Needs you · BeeverForge`);
    expect(await page.evaluate(() => window.raised)).toEqual([`${other.name} #1: Newer`]);

    await press(waitOf(page, shop, older), "Merge");
    await textOf(waitOf(page, shop, older)).toContain("admin chose “Merge”. Merged into main");
    await soon(() => page.title()).toBe(`(${count}) Needs you · BeeverForge`);
    await press(page, "Clear the answered");
    await soon(() => waitOf(page, shop, older).count()).toBe(0);
  });

  test("whoever is second to answer is told who was first, also once the wait has left the list", async () => {
    allow(/status of 409/);
    const shop = await factory.project();
    const card = await shop.card();
    await card.waitsOn("merge");
    const page = await open("/");
    await page.route("**/actions/answer", async (route) => {
      await card.answer("discard");
      await eventually(
        async () => !(await factory.act("inbox")).waits.some(({ project }) => project === shop.name),
      );
      await route.continue();
    });
    await press(waitOf(page, shop, card), "Merge");
    await textOf(waitOf(page, shop, card).getByRole("alert")).toMatch(/^admin has already answered/);
    await textOf(waitOf(page, shop, card)).toContain("admin chose “Discard”.");
    await card.ends("discarded");
  });

  test("an open page learns that the worker is down without asking", async () => {
    const page = await open("/");
    await page.getByRole("heading", { name: "Needs you" }).waitFor();
    const pid = factory.pid("worker");
    process.kill(pid, "SIGSTOP");
    try {
      expect((await fetch(`${factory.url}/healthz`)).status).toBe(503);
      await textOf(page.locator("body")).toContain("The worker does not answer");
    } finally {
      process.kill(pid, "SIGCONT");
    }
    await factory.ready();
    await textOf(page.locator("body")).not.toContain("The worker does not answer");
  });
}
