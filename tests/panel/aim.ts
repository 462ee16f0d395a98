import { expect, test } from "vitest";
import { button, cardPath, soon, textOf } from "./panel.ts";
import { squeaking, waitingCard, waitOf } from "./waits.ts";

async function middleOf(locator) {
  // A trial waits until the button would take the click.
  await locator.click({ trial: true });
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

async function isAt(locator, [x, y]) {
  const box = await locator.boundingBox();
  return x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height;
}

/** Stops the page's longer timers, so that a tap comes "at once" however slow the machine is. */
const stopTime = (page) =>
  page.evaluate(() => {
    const later = window.setTimeout;
    window.setTimeout = (act, ms, ...rest) => (ms > 500 ? 0 : later(act, ms, ...rest));
  });

export function aimTests({ factory, link, visit }) {
  async function phone(path) {
    const page = await visit(await link(), { viewport: { width: 390, height: 720 }, hasTouch: true });
    await page.goto(path);
    await page.evaluate(() => {
      window.pressed = [];
      addEventListener("click", ({ target }) => window.pressed.push(target.closest("button")?.textContent));
    });
    return { page, pressed: () => page.evaluate(() => window.pressed.filter(Boolean)) };
  }

  test("a second tap on a tall wait's Resume meets no other card, however late it comes", async () => {
    const door = await factory.project({
      ...squeaking,
      agent: { ...squeaking.agent, repair: "touch try; [ $N = 1 ] || hold repair" },
    });
    const red = await waitingCard(door, "gates");
    const shop = await factory.project();
    const next = await waitingCard(shop, "merge");
    const { page, pressed } = await phone("/");
    const merge = button(waitOf(page, shop, next), "Merge");
    await merge.waitFor();
    const place = await middleOf(button(waitOf(page, door, red), "Resume"));
    const before = await merge.boundingBox();

    await page.touchscreen.tap(...place);
    await textOf(waitOf(page, door, red)).toContain("admin chose “Resume”.");
    expect(await merge.boundingBox()).toEqual(before);
    await page.touchscreen.tap(...place);
    expect(await pressed()).toEqual(["Resume"]);
  });

  test("when somebody else answers, the Merge that slides into that place takes no tap, but does take a key", async () => {
    const shop = await factory.project({ agent: { implement: 'touch "file-$N"' } });
    const [first, second] = [await waitingCard(shop, "merge"), await waitingCard(shop, "merge")];
    const { page, pressed } = await phone("/");
    const merge = button(waitOf(page, shop, second), "Merge");
    await merge.waitFor();
    const place = await middleOf(button(waitOf(page, shop, first), "Merge"));
    await stopTime(page);
    await first.answer("discard");
    await soon(() => isAt(merge, place)).toBe(true);

    await page.touchscreen.tap(...place);
    expect(await pressed()).toEqual([]);
    await merge.press("Enter");
    await soon(() => shop.repo.show("file-2")).toBe("");
    await second.ends("done");
  });

  test("a new wait's button in the place of the last one's takes no tap", async () => {
    const shop = await factory.project({ agent: { adjust: 'echo "$N" >hello.txt' } });
    const card = await waitingCard(shop, "merge");
    async function adjust() {
      await card.answer("adjust", { note: "More" });
      return (await card.waitsOn("merge")).head.slice(0, 10);
    }
    // From the second on, the questions are as long as each other.
    await adjust();
    const { page, pressed } = await phone("/");
    const merge = button(waitOf(page, shop, card), "Merge");
    const place = await middleOf(merge);
    await page.mouse.move(...place);
    await stopTime(page);
    await textOf(waitOf(page, shop, card)).toContain(await adjust());
    expect(await isAt(merge, place)).toBe(true);
    await page.mouse.click(...place);
    expect(await pressed()).toEqual([]);
  });

  test("a dialog's button that opens under a second tap does not take it", async () => {
    const shop = await factory.project();
    const card = await waitingCard(shop, "merge");
    const { page, pressed } = await phone(cardPath(shop, card));
    const [discard, confirm] = [page, page.getByRole("dialog")].map((it) => button(it, "Discard"));
    await discard.click();
    const place = await middleOf(confirm);
    await page.keyboard.press("Escape");
    // Where the two meet depends on the length of the page, so the first is put there.
    await discard.evaluate((it, [x, y]) => {
      Object.assign(it.style, { position: "fixed", left: `${x - 30}px`, top: `${y - 18}px` });
    }, place);
    await middleOf(discard);
    await stopTime(page);

    await page.touchscreen.tap(...place);
    expect(await isAt(confirm, place)).toBe(true);
    await page.touchscreen.tap(...place);
    expect(await pressed()).toEqual(["Discard", "Discard"]);
    expect(await confirm.isVisible()).toBe(true);
  });
}
