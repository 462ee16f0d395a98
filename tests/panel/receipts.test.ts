import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { deployedProject } from "../support/deployer.ts";
import { verify } from "../support/receipts.ts";
import { seriousIn } from "./axe.ts";
import { button, cardPath, press, region, sharedPanel, textOf } from "./panel.ts";

describeWith(["chromium"], "receipts in the panel", () => {
  const { factory, open } = sharedPanel();

  async function saved(page, within, name) {
    const [file] = await Promise.all([page.waitForEvent("download"), press(within, name)]);
    return { name: file.suggestedFilename(), text: readFileSync(await file.path(), "utf8") };
  }

  async function picture(page, name) {
    expect(await seriousIn(page)).toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });
  }

  test("they download from the card and from Releases, and verify after a new key", async () => {
    const shop = await deployedProject(factory);
    const card = await shop.card();
    await card.waitsOn("promote");
    await card.answer("approve");
    await card.ends("done");
    const story = async (receipt, key) =>
      (await verify(factory, receipt.text, key.text, shop.repo.path)).stdout;

    const page = await open(cardPath(shop, card));
    await button(page, "Download the receipt of release v1.0.1").waitFor();
    await picture(page, "receipts-card");
    const merge = await saved(page, region(page, "Delivery"), "Download the receipt of the merge");
    const dialog = page.getByRole("dialog");
    await textOf(dialog).toContain(`beeverforge verify ${merge.name} --key receipt-key.pem`);
    await picture(page, "receipts-dialog");
    const key = await saved(page, dialog, "Public key");
    expect(await story(merge, key)).toContain(`Verified: the merge of card ${card.id}`);

    await factory.act("release.rollback", { project: shop.name });
    await open(`/releases?project=${shop.name}`, { width: 390 });
    await textOf(region(page, "Receipts")).toMatch(/v1.0.2[\s\S]*Rollback[\s\S]*v1.0.1/);
    await picture(page, "receipts-releases");
    const release = await saved(page, page, "Download the receipt of release v1.0.1");
    expect(release.name).toBe(`${shop.name}-v1.0.1.receipt.json`);

    await open("/settings/credentials", { prepare: (it) => it.emulateMedia({ colorScheme: "dark" }) });
    await press(page, "New key…");
    await press(dialog, "Make a new key");
    await textOf(region(page, "Key for receipts")).toContain("after 1 earlier key");
    await picture(page, "receipts-key");
    expect(await story(release, await saved(page, page, "Public key"))).toBe("");
    expect(await story(release, await saved(page, page, "All public keys"))).toContain(
      "Verified: release v1.0.1",
    );
  });
});
