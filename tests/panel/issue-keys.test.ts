import { test } from "vitest";
import { describeWith } from "../support/components.ts";
import { addLinearProject } from "../support/linear/project.ts";
import { sharedLinear } from "../support/linear/team.ts";
import { button, press, sharedPanel, soon, textOf } from "./panel.ts";
import { catchNotifications, waitOf } from "./waits.ts";

const { workspace, member, newTeam } = await sharedLinear();

describeWith(["chromium"], "a tracker's keys in the panel", () => {
  const { factory, open } = sharedPanel({ env: { BEEVERFORGE_POLL_SECONDS: "0.3" } });

  test("an issue's key names its card in a notification, a wait and the board, and finds it", async () => {
    const shop = await addLinearProject(factory, newTeam(), { settings: { startStatus: "Ready for agent" } });
    const issue = shop.oldIssue({ title: "Paint it" });
    const card = await shop.cardOf(issue);
    const name = `#${card.id} ${issue.identifier}`;
    const page = await open("/", { prepare: catchNotifications });
    await press(page, "Notify me");
    await button(page, "Stop notifying me").waitFor();

    workspace.update(member, issue, { state: shop.state("Ready for agent") });
    await textOf(waitOf(page, shop, card)).toContain(name);
    await soon(() => page.evaluate(() => window.raised)).toEqual([`${shop.name} ${name}: Paint it`]);

    await open(`/board?project=${shop.name}`);
    await textOf(page.getByRole("listitem").filter({ hasText: "Paint it" })).toContain(issue.identifier);

    await page.keyboard.press("Control+k");
    await page
      .getByRole("dialog", { name: "Go to" })
      .getByRole("combobox")
      .fill(issue.identifier.toLowerCase());
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Paint it", level: 1 }).waitFor();
    await textOf(page.locator("main")).toContain(name);
  });
});
