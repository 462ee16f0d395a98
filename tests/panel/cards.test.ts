import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { alertIn, button, cardPath, linkTo, press, region, sharedPanel, soon, textOf } from "./panel.ts";

describeWith(["chromium"], "cards in the panel", () => {
  const { factory, open, allow, visit, link } = sharedPanel();
  const titlesIn = (page, column) => soon(() => region(page, column).locator("[data-card]").allInnerTexts());
  const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => `Card ${from + index}`);
  async function keys(page, ...pressed) {
    for (const key of pressed) await page.keyboard.press(key);
  }

  /** A paused project with Card 1 and so on in Backlog. */
  async function boardOf(count) {
    const shop = await factory.project();
    const project = shop.name;
    await factory.act("pickup.pause", { project });
    const files = numbered(1, count).map((name) => ({ name: `${name}.md`, text: "First text" }));
    if (count > 0) await factory.act("card.import", { project, files });
    const stored = (column, archived = false) =>
      soon(async () =>
        (await factory.act("card.list", { project, archived }))
          .filter((it) => it.column === column)
          .map(({ id }) => id),
      );
    return { shop, project, stored, path: `/board?project=${project}` };
  }

  test("an abandoned edit never overwrites what somebody wrote since", async () => {
    const { shop } = await boardOf(1);
    const card = shop.at(1);
    const page = await open(`${cardPath(shop, card)}&edit=ticket`);
    const [title, body] = [page.getByLabel("Title", { exact: true }), page.getByLabel("Ticket in Markdown")];
    await title.fill("My title");
    await card.act("card.edit", { body: "Their text" });
    await press(page, "Save");
    await soon(card.show).toMatchObject({ title: "My title", body: "Their text" });

    await press(page, "Edit ticket");
    await body.fill("My text");
    await page.keyboard.press("Escape");
    await card.act("card.edit", { body: "Their second text" });
    await page.reload();
    await press(page, "Edit ticket");
    await title.fill("Another title");
    await press(page, "Save");
    await soon(() => body.getAttribute("aria-invalid")).toBe("true");
    expect([
      await body.inputValue(),
      await page.getByLabel("Their ticket").inputValue(),
      (await card.show()).body,
    ]).toEqual(["My text", "Their second text", "Their second text"]);
    await body.fill("Their second text, and mine");
    await press(page, "Keep my edit");
    await press(page, "Save");
    await soon(card.show).toMatchObject({ title: "Another title", body: "Their second text, and mine" });
  });

  test("an edit whose reply is lost is not taken for somebody else's", async () => {
    allow(/net::ERR_/);
    const { shop } = await boardOf(1);
    const page = await open(`${cardPath(shop, shop.at(1))}&edit=ticket`);
    await page.route("**/card.edit", (route) => route.fetch().then(() => route.abort()), { times: 1 });
    await page.getByLabel("Title", { exact: true }).fill("My  title ");
    await press(page, "Save");
    await textOf(page.locator("h1")).toBe("My title");
    await press(page, "Save");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await expect(shop.at(1).act("card.edit", { title: "\u200b " })).rejects.toThrow("needs a title");
  });

  test("a new owner does not overwrite one that was chosen meanwhile", async () => {
    allow(/status of 409/);
    const { shop } = await boardOf(1);
    const card = shop.at(1);
    await factory.act("person.set", { login: "operator", role: "operator" });
    const page = await open(cardPath(shop, card));
    await press(page, "Change the owner");
    await page.getByLabel("Owner", { exact: true }).selectOption("");
    await card.act("card.assign", { owner: "operator" });
    await press(page, "Save");
    await textOf(alertIn(page)).toContain("made operator its owner meanwhile");
    await textOf(page.locator("main")).toContain("Owner: operator");
    await press(page, "Save");
    await soon(card.show).toMatchObject({ owner: null });
  });

  test("a new card whose reply is lost is one card, also after a reload or with other text", async () => {
    allow(/status of 400|net::ERR_/);
    const { shop, path, stored } = await boardOf(0);
    const page = await open(`${path}&new=card`);
    const title = page.getByLabel("Title");
    async function loseReply(text) {
      await page.route("**/card.create", (route) => route.fetch().then(() => route.abort()), { times: 1 });
      await title.fill(text);
      await press(page, "Add to Backlog");
      await textOf(alertIn(page)).toContain("does not answer");
    }
    await press(page, "Add to Backlog");
    await soon(() => title.getAttribute("aria-invalid")).toBe("true");
    await textOf(alertIn(page)).toBe("A card needs a title.");

    await loseReply("Caps");
    await page.reload();
    await press(page, "Add to To do");
    await stored("todo").toEqual([1]);

    for (const [choice, titles] of [
      ["Give #2 this text", ["Hats"]],
      ["Add another card", ["Hats", "Hast", "Hats"]],
    ]) {
      await press(page, "New card");
      await loseReply("Hast");
      await title.fill("Hats");
      await press(page, "Add to Backlog");
      await soon(() => page.getByLabel("The earlier card").inputValue()).toBe("Hast");
      await press(page, choice);
      await titlesIn(page, "Backlog").toEqual(titles);
    }
    expect(await factory.act("card.list", { project: shop.name })).toHaveLength(4);
  });

  test("cards that the keys take to the other queue keep their order, behind those that wait", async () => {
    const { shop, path, stored } = await boardOf(5);
    await shop.at(5).act("card.move", { column: "todo" });
    const page = await open(path);
    for (const title of numbered(1, 3)) await linkTo(page, title).press("Shift+ArrowRight");
    await stored("todo").toEqual([5, 1, 2, 3]);
    for (const title of numbered(1, 2)) await linkTo(page, title).press("Shift+ArrowLeft");
    await stored("backlog").toEqual([4, 1, 2]);
    await keys(page, "x", "ArrowUp", "ArrowUp", "Space", "Shift+ArrowRight");
    await stored("todo").toEqual([5, 3, 4, 2]);
    await titlesIn(page, "To do").toEqual(["Card 5", "Card 3", "Card 4", "Card 2"]);
    await keys(page, "e", "Tab", "Enter");
    await stored("backlog", true).toEqual([4, 2]);
    await textOf(page.locator(":focus")).toBe("Card 3");
  });

  test("in a long column the keys go on, a moved card stays in sight, and Back shows as much as before", async () => {
    const { path, project } = await boardOf(130);
    const order = () => soon(async () => (await factory.act("card.list", { project })).map(({ id }) => id));
    const page = await open(path);
    await press(page, "Move card 1");
    await page.getByRole("menuitem", { name: "Move to the bottom" }).click();
    await titlesIn(page, "Backlog").toEqual([...numbered(2, 21), "Card 1"]);

    await linkTo(page, "Card 20").focus();
    await keys(page, "ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown", "ArrowDown");
    await textOf(page.locator(":focus")).toBe("Card 24");
    await linkTo(page, "Card 1").press("Shift+ArrowUp");
    const ids = Array.from({ length: 130 }, (_, index) => index + 1);
    await order().toEqual([...ids.slice(1, 20), 22, 23, 21, ...ids.slice(23, 129), 1, 130]);

    await linkTo(page, "Card 60").click();
    await textOf(page.locator("h1")).toBe("Card 60");
    await page.goBack();
    await titlesIn(page, "Backlog").toEqual(expect.arrayContaining(["Card 60", "Card 1"]));
    await button(page, "Show more (9 left)").waitFor();
    await textOf(page.locator(":focus")).toBe("Card 60");
    const { y } = await linkTo(page, "Card 60").boundingBox();
    expect(y).toBeGreaterThan(0);
    expect(y).toBeLessThan(720);
  });

  test("a mouse selects a range to archive, and a finger selects cards to restore and to move", async () => {
    const { path, stored } = await boardOf(4);
    const page = await open(path);
    await press(page, "Select");
    await page.getByLabel("Select card 3").click();
    await page.getByLabel("Select card 1").click({ modifiers: ["Shift"] });
    await press(region(page, "Selection"), "Archive");
    await press(page.getByRole("dialog"), "Archive 3 cards");
    await titlesIn(page, "Backlog").toEqual(["Card 4"]);
    await stored("backlog", true).toEqual([1, 2, 3]);

    const phone = await visit(await link(), { viewport: { width: 390, height: 720 }, hasTouch: true });
    async function select(...ids) {
      await button(phone, "Select").tap();
      for (const id of ids) await phone.locator(`li:has([data-card="${id}"])`).tap();
    }
    await phone.goto(path);
    await linkTo(phone, "Archived cards").tap();
    await titlesIn(phone, "Backlog").toEqual(numbered(1, 3));
    await select(3, 2);
    await button(phone, "Restore").tap();
    await titlesIn(phone, "Backlog").toEqual(["Card 1"]);
    await linkTo(phone, "Back to the board").tap();
    await titlesIn(phone, "Backlog").toEqual(numbered(2, 4));
    await select(4, 2);
    await button(phone, "Move to To do").tap();
    await stored("todo").toEqual([2, 4]);
    expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  test("a folder is shown before it is imported, and a bad file is named", async () => {
    allow(/status of 400/);
    const { shop, path, stored } = await boardOf(0);
    const folder = join(factory.dir, "tickets");
    mkdirSync(folder);
    const save = (name, text) => writeFileSync(join(folder, name), text);
    save("roof.md", "# Roof\n\nDepends on walls.md");
    save("plan.png", "");
    const page = await open(path);
    const choose = () => page.locator("input[webkitdirectory]").setInputFiles(folder);
    await press(page, "Import");
    await choose();
    await textOf(alertIn(page)).toContain("roof.md: It depends on walls.md, which is not among the files.");

    save("walls.md", Buffer.from("\ufeff# Wände\r\n", "utf16le"));
    await choose();
    await textOf(page.getByLabel("Preview")).toMatch(/Wände\s+walls.md\s+Roof\s+roof.md · After walls.md/);
    await stored("todo").toEqual([]);
    await press(page, "Import to To do");
    await titlesIn(page, "To do").toEqual(["Wände", "Roof"]);
    const again = await factory.cli(["card", "import", shop.name, folder]);
    expect(again.stdout).toMatch(/#2 +roof.md +Roof +It was imported before\./);
  });

  test("Ctrl K takes what is typed at once, and a card's page changes its owner and archives it", async () => {
    const { shop, path } = await boardOf(7);
    await factory.act("person.set", { login: "operator", role: "operator" });
    const page = await open(path);
    await linkTo(page, "Card 7").waitFor();
    await page.keyboard.press("Control+k");
    await page.keyboard.type(`${shop.name} #7\n`);
    await textOf(page.locator("h1")).toBe("Card 7");

    await press(page, "Change the owner");
    await page.getByLabel("Owner", { exact: true }).selectOption("operator");
    expect((await shop.at(7).show()).owner).toBe("admin");
    await press(page, "Save");
    await textOf(page.locator("main")).toContain("Owner: operator");
    await press(page, "Archive");
    await press(page.getByRole("dialog"), "Archive");
    await press(page, "Restore");
    await linkTo(page, shop.name).last().click();
    await textOf(page.locator('li:has([data-card="7"])')).toContain("operator");
  });

  test("a Stop dialog does not come back for the next job", async () => {
    const shop = await factory.project();
    const card = await shop.card();
    await card.waitsOn("merge");
    const page = await open(cardPath(shop, card));
    await press(page, "Stop job");
    await page.getByRole("dialog").waitFor();
    await card.act("card.stop");
    await card.ends("stopped");
    await card.act("card.move", { column: "todo" });
    await card.waitsOn("merge");
    await textOf(page.locator("main")).toContain("Earlier jobs");
    await button(page.locator("main"), "Stop job").first().waitFor();
    expect(await page.getByRole("dialog").count()).toBe(0);
  });
});
