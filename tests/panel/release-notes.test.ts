import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { describeWith } from "../support/components.ts";
import { deployedProject } from "../support/deployer.ts";
import { seriousIn } from "./axe.ts";
import { cardPath, region, sharedPanel, textOf } from "./panel.ts";

describeWith(["chromium"], "release notes in the panel", () => {
  const { factory, open } = sharedPanel();

  test("the card, Releases and Home show them with the approval, with nothing hidden or loaded", async () => {
    const summary =
      "The cart keeps its items for a week.\n\n- Old carts are dropped <!-- hidden -->\n- ![pixel](/pixel.png)";
    const implement = `touch change-$N; [ $N = 2 ] || ${says({ summary })}`;
    const shop = await deployedProject(factory, undefined, {}, { implement });
    const first = await shop.card("Keep the cart");
    await first.waitsOn("promote");
    await first.answer("reject");
    shop.repo.commit({ typo: "" }, "Fix a typo in the footer");
    const card = await shop.card("Sell <b>hats</b>");
    await card.waitsOn("promote");

    for (const [name, path, options] of [
      ["card", cardPath(shop, card), {}],
      [
        "releases",
        `/releases?project=${shop.name}`,
        { prepare: (page) => page.emulateMedia({ colorScheme: "dark" }) },
      ],
      ["home", "/", { width: 390 }],
    ]) {
      const page = await open(path, options);
      const notes = page.getByRole("group", { name: "Release notes" });
      await textOf(notes).toMatch(
        /since v1\.0\.0.*agent's own summary.*Keep the cart.*<!-- hidden -->.*Sell <b>hats<\/b>.*no card made.*Fix a typo/s,
      );
      expect([await notes.locator("img").count(), await seriousIn(page)]).toEqual([0, []]);
      if (process.env.SCREENSHOTS)
        await page.screenshot({ path: `${process.env.SCREENSHOTS}/notes-${name}.png`, fullPage: true });
    }
  });

  test("Releases has the whole report on notes that are not published", async () => {
    const shop = await deployedProject(factory);
    const [title, path] = ["The notes of v1.0.1 are not published yet", `/releases?project=${shop.name}`];
    const message = "The forge refused.\nIt is tried again.";
    await factory.sql`insert into reports ${factory.sql({ project: shop.name, key: "forge release", title, message, path })}`;
    const page = await open(path);
    await textOf(region(page, title)).toContain("It is tried again.");
    expect(await seriousIn(page)).toEqual([]);
  });
});
