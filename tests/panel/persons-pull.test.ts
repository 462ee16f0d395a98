import { expect, onTestFinished, test } from "vitest";
import { describeWith } from "../support/components.ts";
import { startGithub } from "../support/github/index.ts";
import { linkTo, press, sharedPanel, soon, textOf } from "./panel.ts";

describeWith(["chromium"], "a person's pull request in the panel", () => {
  const { factory, open, allow } = sharedPanel();

  test("a new card takes a pull request's number and no title, and then says whose it is and what it waits for", async () => {
    const host = await startGithub();
    onTestFinished(() => host.stop());
    const repo = await host.repository("shop", { "README.md": "A shop.\n" });
    repo.clone.commit({ "cart.txt": "mine\n" });
    repo.clone.git("push", "--quiet", "origin", "HEAD:refs/heads/feature");
    const number = await repo.openPull(
      { title: "Fill the cart", body: "It was empty.", branch: "feature" },
      "member",
    );
    await factory.act("credential.set", { name: "GITHUB_TOKEN", value: host.tokens.factory });
    const where = { repo: repo.slug, tracker: "local", forge: "github", forgeUrl: host.url };
    await factory.act("project.add", {
      name: "shop",
      ...where,
      box: "process",
      command: "false",
      diagnosis: false,
    });

    allow(/status of 40[04]/);
    const page = await open("/board?project=shop");
    await press(page, "New card");
    const field = page.getByLabel("Pull request to look after");
    for (const [typed, why] of [
      ["twelve", "Give a pull request's number"],
      ["99", "has no pull request 99"],
    ]) {
      await field.fill(typed);
      await press(page, "Add to To do");
      await textOf(page.getByRole("dialog")).toContain(why);
      await soon(() => field.getAttribute("aria-invalid")).toBe("true");
    }
    await field.fill(`#${number}`);
    await press(page, "Add to To do");
    await page.getByRole("link", { name: /Fill the cart/ }).click();
    await textOf(page.locator("main")).toContain("waits for a person to merge");
    expect(await linkTo(page, `member's pull request #${number}`).getAttribute("href")).toContain(
      `/pull/${number}`,
    );
  });
});
