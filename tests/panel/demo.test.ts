import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { cardHandle } from "../support/project.ts";
import { verify } from "../support/receipts.ts";
import { eventually } from "../support/waiting.ts";
import { openPreview, press, region, sharedPanel, signInAgain, textOf } from "./panel.ts";

describeWith(["chromium"], "the demo, with no Docker", () => {
  const { factory, open, allow } = sharedPanel({ args: ["--demo"], slots: 1 });

  test("a person sees a changed page, opens its preview, merges, releases and verifies the receipt", async () => {
    allow(/status of (403|503)/);
    const card = (id) => cardHandle(factory, "demo", id);
    for (const id of [1, 2, 3, 5]) await card(id).settled();
    const page = await open("/card?project=demo&id=2&tab=pages");
    await region(page, "Page /").getByRole("img").nth(1).waitFor();
    await textOf(page.getByRole("tabpanel")).toMatch(/unchanged/i);

    const tab = await openPreview(page);
    await textOf(tab.locator("main")).toMatch(/Mug.*Shirt.*Cap/s);
    await tab.close();

    await press(page, "Merge");
    await textOf(region(page, "Needs you")).toContain("Caps are on the home page");
    await press(page, "Approve the release");
    await signInAgain(page);
    // The answer is sent again only after the dialog has closed.
    await eventually(async () => (await card(2).show()).job.outcome);
    const { environments } = await card(2).ends("done");
    expect(await (await fetch(environments.at(-1).url)).text()).toContain("Cap <b>$15</b>");

    await page.getByRole("tab", { name: "Overview" }).click();
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press(page, "Download the receipt of release v1.0.1"),
    ]);
    const key = (await factory.cli(["receipt-key"])).stdout;
    const { code, stdout } = await verify(
      factory,
      readFileSync(await download.path()),
      key,
      join(factory.home, "demo/service"),
    );
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/^Verified: release v1.0.1 of demo.*Card 2 was merged/s),
    ]);
  });
});
