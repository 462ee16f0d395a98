import { expect, test } from "vitest";
import { addSite, page } from "../pictures/site.ts";
import { describeWith } from "../support/components.ts";
import { seriousIn } from "./axe.ts";
import { cardPath, region, sharedPanel, soon, textOf } from "./panel.ts";

describeWith(["chromium"], "before and after in the panel", () => {
  const { factory, open } = sharedPanel();
  const overflows = (view) => view.evaluate(() => document.documentElement.scrollWidth > innerWidth);

  test("a changed page is compared side by side and with a slider, and the others fold away", async () => {
    const menu = (price) => `<h1>Tea</h1><p>A cup is $${price}.</p><p>We are open every day.</p>`;
    const shop = await addSite(factory, {
      pages: ["/", "/about"],
      before: { "index.html": page(menu(4)), "about.html": page("About us") },
      after: { "index.html": page(`${menu(5)}<script>console.error("<b>No stock</b>")</script>`) },
    });
    const card = await shop.card();
    await card.waitsOn("merge");
    const view = await open(cardPath(shop, card));
    await view.getByRole("link", { name: "1 of 2 pages changed, 1 new console error" }).click();
    const home = region(view, "Page /");
    const widths = () => home.getByRole("img").evaluateAll((all) => all.map((it) => it.naturalWidth));
    await home.scrollIntoViewIfNeeded();
    await soon(widths).toEqual([1280, 1280]);
    await textOf(home).toContain("<b>No stock</b>");
    expect(await home.locator("[data-changed-area]").count()).toBe(1);
    expect(await region(view, "Page /about").count()).toBe(0);
    expect(await seriousIn(view)).toEqual([]);

    await home.getByRole("button", { name: "Slider" }).click();
    await view.emulateMedia({ colorScheme: "dark" });
    await home.getByRole("slider").press("Home");
    const before = home.getByRole("img", { name: /^Before/ }).locator("..");
    await soon(() => before.evaluate((it) => it.style.clipPath)).toContain("100%");
    await before.locator("..").click();
    await soon(() => home.getByRole("slider").inputValue()).toBe("50");
    expect(await seriousIn(view)).toEqual([]);
    await view.emulateMedia({ colorScheme: "light" });

    await view.setViewportSize({ width: 375, height: 720 });
    await home.getByRole("button", { name: "Phone" }).click();
    await soon(widths).toEqual([780, 780]);
    await home.getByLabel("Mark changes").uncheck();
    expect(await home.locator("[data-changed-area]").count()).toBe(0);
    await view.getByText("1 unchanged page").click();
    await textOf(region(view, "Page /about")).toContain("Looks the same");
    expect(await overflows(view)).toBe(false);
  });

  test("a preview that does not start is shown with its output", async () => {
    const shop = await addSite(factory, { preview: { command: "echo No database; exit 4" } });
    const card = await shop.card();
    await card.waitsOn("merge");
    const view = await open(cardPath(shop, card));
    await view.getByRole("link", { name: "Preview does not run" }).click();
    await textOf(view.getByRole("tabpanel")).toMatch(/it exited with status 4.*No database/s);
    expect(await seriousIn(view)).toEqual([]);
  });
});
