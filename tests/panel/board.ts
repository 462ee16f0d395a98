import { expect, test } from "vitest";
import { alertIn, linkTo, press, region, soon, textOf } from "./panel.ts";

export const titlesIn = (page, column) =>
  soon(() => region(page, column).locator("[data-card]").allInnerTexts());

/** A paused project with these cards in Backlog, and its order as the factory has it. */
export async function pausedWith(factory, ...titles) {
  const shop = await factory.project();
  await factory.act("pickup.pause", { project: shop.name });
  for (const title of titles) await shop.card(title, "", false);
  const stored = (column) =>
    soon(async () =>
      (await factory.act("card.list", { project: shop.name }))
        .filter((card) => card.column === column)
        .map(({ title }) => title),
    );
  return { shop, stored };
}

export function boardTests({ factory, open, allow }) {
  test("on a phone, a menu moves and orders cards, and they say why they have not started", async () => {
    const shop = await factory.project();
    await shop.card("Foundation", "", false);
    await shop.card("Walls", "Depends on #1");
    await shop.card("Roof", "Depends on #1", false);
    const page = await open(`/board?project=${shop.name}`, { width: 375 });
    const roof = page.getByRole("listitem").filter({ hasText: "Roof" });

    for (const [name, order] of [
      ["Move to To do", ["Walls", "Roof"]],
      ["Move to the top", ["Roof", "Walls"]],
    ]) {
      await press(roof, "Move card 3");
      await page.getByRole("menuitem", { name }).click();
      await titlesIn(page, "To do").toEqual(order);
    }
    await textOf(roof).toContain("It waits for #1 to be merged.");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(375);
    await linkTo(roof, "#1").click();
    await textOf(page.getByRole("heading", { level: 1 })).toContain("Foundation");
  });

  test("the keyboard finds a card, moves it, and keeps the focus on it", async () => {
    const { shop, stored } = await pausedWith(factory, "Red hat", "Blue hat", "Red scarf");
    const page = await open(`/board?project=${shop.name}`);
    await linkTo(page, "Red hat").focus();
    for (const key of [
      "ArrowDown",
      "Shift+ArrowRight",
      "ArrowLeft",
      "Shift+ArrowRight",
      "Shift+ArrowDown",
      "Shift+ArrowRight",
    ])
      await page.keyboard.press(key);
    await stored("todo").toEqual(["Blue hat", "Red hat"]);
    await textOf(region(page, "To do")).toContain("admin has paused pickup.");
    await textOf(page.locator(":focus")).toBe("Red hat");

    await page.keyboard.type("/red");
    await titlesIn(page, "To do").toEqual(["Red hat"]);
    await page.reload();
    await titlesIn(page, "To do").toEqual(["Red hat"]);
  });

  test("a card that is put last among those shown stays above the hidden ones", async () => {
    const titles = Array.from({ length: 22 }, (_, index) => `Card ${index + 1}`);
    const { shop, stored } = await pausedWith(factory, ...titles);
    const page = await open(`/board?project=${shop.name}`);
    await linkTo(page, "Card 19").press("Shift+ArrowDown");
    const order = titles.toSpliced(18, 2, "Card 20", "Card 19");
    await stored("backlog").toEqual(order);
    await press(page, "Show more (2 left)");
    await titlesIn(page, "Backlog").toEqual(order);
  });

  test("a half-written ticket survives a refusal, a lost connection and a reload", async () => {
    allow(/status of 4|net::ERR_/);
    const shop = await factory.project();
    const page = await open(`/board?project=${shop.name}`);
    const body = "## Acceptance criteria\n\n- It adds up";
    await press(page, "New card");
    await page.getByLabel("Title").fill("x".repeat(301));
    await page.getByLabel("Ticket").fill(`${body}\n\n## Definition of Done\n\n- Deployed`);
    await textOf(region(page, "Criteria found")).toContain('("Deployed") is passed over');
    await page.getByLabel("Ticket").fill(body);
    await textOf(region(page, "Criteria found")).toContain("It adds up");
    await press(page, "Add to Backlog");
    await textOf(alertIn(page)).toContain("at most 300 characters");

    await page.getByLabel("Title").fill("Fix the total");
    await page.context().setOffline(true);
    await press(page, "Add to Backlog");
    await textOf(alertIn(page)).toContain("does not answer");
    await page.context().setOffline(false);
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

  test("a link that is followed offline keeps the panel, and works once it is back", async () => {
    allow(/net::ERR_/);
    const page = await open("/settings");
    await page.getByRole("link", { name: "Add a project" }).first().waitFor();
    await page.context().setOffline(true);
    await textOf(page.locator("body")).toContain("The connection is lost");
    const insights = page.getByRole("link", { name: "Insights" });
    const [asked] = await Promise.all([
      page.waitForEvent("requestfailed", (it) => it.url().includes("insights")),
      insights.click(),
    ]);
    await page.context().setOffline(false);
    expect(asked.method()).toBe("HEAD");
    await insights.click();
    await textOf(page.locator("h1")).toBe("Insights");
  });
}
