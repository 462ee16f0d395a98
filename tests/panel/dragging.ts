import { expect, test } from "vitest";
import { pausedWith, titlesIn } from "./board.ts";
import { linkTo, region, soon, textOf } from "./panel.ts";

export function draggingTests({ factory, open }) {
  async function boardWith({ backlog, todo = [] }) {
    const { shop, stored } = await pausedWith(factory, ...backlog);
    for (const title of todo) await shop.card(title);
    const page = await open(`/board?project=${shop.name}`);
    const dragged = () => soon(() => page.locator("[data-dnd-dragging]").count());
    const frames = () =>
      page.evaluate(async () => {
        for (let frame = 0; frame < 5; frame++) await new Promise(requestAnimationFrame);
      });
    return {
      page,
      stored,
      async lift(title) {
        await linkTo(page, title).hover();
        const { x, y, width, height } = await linkTo(page, title).boundingBox();
        await page.mouse.down();
        await page.mouse.move(x + width / 2 + 10, y + height / 2, { steps: 3 });
        await dragged().toBe(1);
        await frames();
      },
      /** `up` is how far above the middle of `onto` the pointer ends. */
      async carry(onto, { steps = 12, up = 0 } = {}) {
        const { x, y, width, height } = await onto.boundingBox();
        await page.mouse.move(x + width / 2, y + height / 2 - up, { steps });
        await frames();
      },
      settled: () => dragged().toBe(0),
      /** Somebody else changes a card. This returns when the page has read the board again. */
      async meanwhile(action, input) {
        const read = page.waitForResponse("**/actions/board");
        await factory.act(action, { project: shop.name, ...input });
        await (await read).finished();
        await frames();
      },
      /** React renders in messages that it sends to itself. They wait, as in a busy browser, until the result is called. */
      async stall() {
        await page.evaluate(() => {
          const { postMessage } = MessagePort.prototype;
          const waiting = [];
          MessagePort.prototype.postMessage = function (...args) {
            waiting.push(() => postMessage.apply(this, args));
          };
          window.resume = () => {
            MessagePort.prototype.postMessage = postMessage;
            for (const send of waiting) send();
          };
        });
        return () => page.evaluate(() => window.resume());
      },
    };
  }

  test("a card is dragged to its place, and a drop on the factory's columns moves nothing", async () => {
    const { page, stored, lift, carry, settled } = await boardWith({ backlog: ["One", "Two", "Three"] });
    async function drag(title, onto, over) {
      await lift(title);
      await carry(onto);
      await over?.();
      await page.mouse.up();
      await settled();
    }
    const shows = (column, first) => () =>
      textOf(region(page, column).locator("[data-card]").first()).toBe(first);

    await drag("Three", linkTo(page, "One"), shows("Backlog", "Three"));
    await stored("backlog").toEqual(["Three", "One", "Two"]);
    await drag("One", region(page, "To do"), shows("To do", "One"));
    await stored("todo").toEqual(["One"]);
    await drag("Two", region(page, "Done"));
    await titlesIn(page, "Backlog").toEqual(["Three", "Two"]);
    await stored("todo").toEqual(["One"]);
    expect(new URL(page.url()).pathname).toBe("/board");
  });

  test("a change that arrives while a busy browser has yet to show a drag leaves the board whole", async () => {
    const { page, stored, lift, carry, settled, meanwhile, stall } = await boardWith({
      backlog: ["One", "Two"],
      todo: ["Three"],
    });
    await lift("One");
    const resume = await stall();
    await carry(linkTo(page, "Three"), { steps: 1, up: 8 });
    await meanwhile("card.edit", { card: 2, title: "Second" });
    await resume();
    await textOf(region(page, "To do")).toContain("One");
    await page.mouse.up();
    await settled();
    await titlesIn(page, "Backlog").toEqual(["Second"]);
    await titlesIn(page, "To do").toEqual(["One", "Three"]);
    await stored("todo").toEqual(["One", "Three"]);
  });

  test("a card lands where it is dropped, also before a busy browser has shown it there", async () => {
    const { page, stored, lift, carry, settled, stall } = await boardWith({
      backlog: ["One"],
      todo: ["Two"],
    });
    await lift("One");
    const resume = await stall();
    await carry(linkTo(page, "Two"), { steps: 1, up: 8 });
    await page.mouse.up();
    await resume();
    await settled();
    await titlesIn(page, "To do").toEqual(["One", "Two"]);
    await stored("todo").toEqual(["One", "Two"]);
  });

  test("a card lands between the cards that were shown, although the column changed during the drag", async () => {
    const { page, stored, lift, carry, settled, meanwhile } = await boardWith({
      backlog: ["One", "Two", "Three", "Four"],
    });
    await lift("Four");
    await carry(linkTo(page, "Three"));
    await meanwhile("card.move", { card: 1, column: "todo" });
    await page.mouse.up();
    await settled();
    await titlesIn(page, "Backlog").toEqual(["Two", "Four", "Three"]);
    await stored("backlog").toEqual(["Two", "Four", "Three"]);
  });

  test("a card that is put back undoes nobody's move", async () => {
    const { page, stored, lift, settled, meanwhile } = await boardWith({ backlog: ["One", "Two"] });
    await lift("One");
    await meanwhile("card.move", { card: 1, column: "todo" });
    await page.mouse.up();
    await settled();
    await titlesIn(page, "To do").toEqual(["One"]);
    await stored("todo").toEqual(["One"]);
  });
}
