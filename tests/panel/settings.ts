import { expect, test } from "vitest";
import { alertIn, press, soon, textOf } from "./panel.ts";

export function settingsTests({ factory, open, allow }) {
  test("a project is paused, changed, resumed and removed", async () => {
    allow(/status of 4/);
    const shop = await factory.project();
    const stored = async () => (await factory.act("project.list")).find(({ name }) => name === shop.name);
    const before = await stored();
    const page = await open("/settings");
    const row = page.getByRole("listitem", { name: shop.name, exact: true });

    await press(row, "Pause pickup");
    await page.getByLabel("Reason").fill("<b>Stocktaking</b>");
    await press(page, "Pause");
    await textOf(row).toContain(`admin paused pickup for ${shop.name}: <b>Stocktaking</b>`);
    await press(row, "Resume pickup");
    await soon(() => factory.act("pickup.pauses")).not.toContainEqual(
      expect.objectContaining({ project: shop.name }),
    );

    await press(row, "Edit");
    await page.getByRole("tab", { name: "Box" }).click();
    await page.getByLabel("Memory in MB").fill("1");
    await page.getByRole("tab", { name: "Repository" }).click();
    await page.getByLabel("Ignore comments from").fill("Robot, other-robot");
    await press(page.getByRole("dialog"), "Save");
    await textOf(alertIn(page)).toBe("Give at least 64.");
    await page.getByLabel("Memory in MB").fill("512");
    await press(page.getByRole("dialog"), "Save");
    await soon(stored).toEqual({ ...before, memoryMb: 512, ignoreCommentsFrom: ["robot", "other-robot"] });

    await press(row, `More for ${shop.name}`);
    await page.getByRole("menuitem", { name: "Remove" }).click();
    await press(page, `Remove ${shop.name}`);
    await soon(stored).toBeUndefined();
  });

  test("the daily cap is set and lifted", async () => {
    const page = await open("/settings");
    await textOf(page.locator("main")).toContain("At $100.00");
    for (const [typed, capUsd, said] of [
      ["", 100, "Give an amount."],
      ["12.5", 12.5, "At $12.50"],
    ]) {
      await page.getByLabel("Daily cap").fill(typed);
      await press(page, "Save");
      await textOf(page.locator("main")).toContain(said);
      expect(await factory.act("spending.today")).toMatchObject({ capUsd });
    }
    await press(page, "Lift the cap");
    await textOf(page.locator("main")).toContain("There is no cap.");
  });

  test("the audit log is searched and turned, and shows refusals", async () => {
    for (let n = 1; n <= 51; n++) await factory.act("price.remove", { model: `100%-${n}.` }).catch(() => {});
    const page = await open("/settings/audit");
    const entries = page.getByRole("list", { name: "Audit log" }).getByRole("listitem");
    await page.getByLabel("Search the log").fill("ADMIN 100%-");
    await textOf(entries.first()).toContain("No price is set for 100%-51.");
    await press(page, "Older");
    await soon(() => entries.allInnerTexts()).toEqual([expect.stringContaining("Model: 100%-1.")]);
  });

  test("a pasted key keeps its lines, is never shown, and can be removed", async () => {
    const key = "-----BEGIN KEY-----\nnot-a-real-one\n-----END KEY-----";
    const page = await open("/settings/credentials");
    await press(page, "Add a credential");
    await page.getByLabel("Name").fill("app_key");
    await page.getByLabel("Value").evaluate((input, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text", text);
      input.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    }, key);
    const sent = page.waitForRequest("**/credential.set");
    await press(page, "Save");
    expect((await sent).postDataJSON().value).toBe(key);
    await textOf(page.locator("main")).toContain("Nothing uses APP_KEY yet");
    expect(await page.content()).not.toContain("not-a-real-one");

    await press(page, "Remove");
    await press(page, "Remove APP_KEY");
    await soon(() => factory.act("credential.list")).toEqual([]);
  });
}
