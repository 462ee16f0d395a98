import { expect, test } from "vitest";
import { alertIn, press, region, soon, textOf } from "./panel.ts";

export function boardTests({ factory, open, allow }) {
  const titlesIn = (page, column) => soon(() => region(page, column).getByRole("link").allInnerTexts());

  test("cards are moved and ordered by buttons, and say why they have not started", async () => {
    const shop = await factory.project();
    await shop.card("Foundation", "", false);
    await shop.card("Walls", "Depends on #1");
    await shop.card("Roof", "Depends on #1", false);
    const page = await open(`/board?project=${shop.name}`, { width: 375 });
    const roof = page.getByRole("listitem").filter({ hasText: "Roof" });

    await press(roof, "Move to To do");
    await titlesIn(page, "To do").toEqual(["Walls", "Roof"]);
    await press(roof, "Move to the top");
    await titlesIn(page, "To do").toEqual(["Roof", "Walls"]);
    await textOf(roof).toContain("It waits for #1 to be merged.");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
  });

  test("a half-written ticket survives a refusal and a reload", async () => {
    allow(/status of 4/);
    const shop = await factory.project();
    const page = await open(`/board?project=${shop.name}`);
    const body = "## Acceptance criteria\n\n- It adds up";
    await press(page, "New card");
    await page.getByLabel("Title").fill("x".repeat(301));
    await page.getByLabel("Ticket").fill(body);
    await textOf(region(page, "Criteria found")).toContain("It adds up");
    await press(page, "Add to Backlog");
    await textOf(alertIn(page)).toContain("at most 300 characters");

    await page.getByLabel("Title").fill("Fix the total");
    await page.reload();
    await page.getByLabel("Title").press("Enter");
    await titlesIn(page, "Backlog").toEqual(["Fix the total"]);
    expect((await shop.at(1).show()).body).toBe(body);
    await press(page, "New card");
    expect(await page.getByLabel("Ticket").inputValue()).toBe("");
  });

  test("tabs share one stream, which goes on when its tab has left", async () => {
    const shop = await factory.project();
    const first = await open(`/board?project=${shop.name}`);
    await textOf(first.locator("main")).toContain("No cards yet");
    const second = await first.context().newPage();
    const streams = [];
    second.on("request", (request) => request.url().endsWith("/changes") && streams.push(request));
    await second.goto(first.url());
    await textOf(second.locator("main")).toContain("No cards yet");

    await shop.card("One", "", false);
    await titlesIn(second, "Backlog").toEqual(["One"]);
    expect(streams).toEqual([]);
    await first.goto("about:blank");
    await shop.card("Two", "", false);
    await titlesIn(second, "Backlog").toEqual(["One", "Two"]);
    await second.close();
  });

  test("a lost connection shows, and what was missed is read afterwards", async () => {
    allow(/net::ERR_/);
    const shop = await factory.project();
    const page = await open(`/board?project=${shop.name}`);
    await textOf(page.locator("main")).toContain("No cards yet");
    await page.route("**/api/**", (route) => route.abort());
    await factory.kill("panel");
    await textOf(page.locator("body")).toContain("The connection is lost");

    await shop.card("Made meanwhile", "", false);
    await page.unroute("**/api/**");
    await titlesIn(page, "Backlog").toEqual(["Made meanwhile"]);
    await textOf(page.locator("body")).not.toContain("The connection is lost");
  });
}
