import { expect, test } from "vitest";
import { startDeployer } from "../support/deployer.ts";
import { eventually } from "../support/waiting.ts";
import { commentOnLine, showTab } from "./line-comments.ts";
import { button, cardPath, press, region, signInAgain, soon, textOf } from "./panel.ts";
import { squeaking, waitingCard, waitOf } from "./waits.ts";

export function unsentTests({ factory, open, allow }) {
  test("a note beside Merge is asked about first, and does not come back for the next job", async () => {
    const shop = await factory.project();
    const card = await waitingCard(shop, "merge");
    const page = await open(cardPath(shop, card));
    await page.getByLabel("Note").fill("Say it louder");
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await textOf(page.getByRole("dialog", { name: "Merge?" })).toContain(
      "a note that the agent has not seen",
    );

    await card.answer("discard");
    await card.ends("discarded");
    await card.act("card.move", { column: "todo" });
    await region(page, "Earlier jobs").waitFor();
    expect(await page.getByLabel("Note").inputValue()).toBe("");
    expect(await page.getByRole("dialog").count()).toBe(0);
    expect(shop.repo.merges()).toEqual([]);
    const { id } = await card.waitsOn("merge");
    const [sent] = await Promise.all([page.waitForRequest("**/actions/answer"), press(page, "Merge")]);
    expect(sent.postDataJSON().job).toBe(id);
    await soon(() => shop.repo.show("hello.txt")).toBe("hello");
    await card.ends("done");
  });

  test("red gates on Needs you take a note, and Resume sends it with the line comments", async () => {
    const shop = await factory.project(squeaking);
    const card = await waitingCard(shop, "gates");
    const page = await open(cardPath(shop, card));
    await commentOnLine(page, { path: "broken", line: 1, text: "This is the rust" });
    await page.getByRole("link", { name: "Needs you" }).click();
    const wait = waitOf(page, shop, card);
    await wait.getByLabel("Note").fill("Oil the hinge");
    await press(wait, "Skip");
    await textOf(page.getByRole("dialog")).toContain("a note and 1 line comment that the agent has not seen");
    await press(page, "Cancel");
    await press(wait, "Resume");
    await button(wait, "Merge").waitFor();
    expect(shop.agent.prompt("repair", 2)).toMatch(/Oil the hinge.*broken:1\n> rusty\nThis is the rust/s);
    expect(await wait.innerText()).not.toContain("line comment");
  });

  test("an approval names the version that was shown, and a typed one that is refused is marked", async () => {
    allow(/status of 40[03]/);
    const deployer = await startDeployer();
    const shop = await factory.project({
      manifest: { merge_policy: "auto", environments: deployer.environments() },
    });
    deployer.follow(shop.repo);
    const card = await waitingCard(shop, "promote");
    const page = await open(cardPath(shop, card));
    const version = page.getByLabel("Version");
    await version.fill("soon");
    await press(page, "Approve the release");
    await soon(() => version.getAttribute("aria-invalid")).toBe("true");

    await version.fill("");
    const shown = await version.getAttribute("placeholder");
    const [sent] = await Promise.all([
      page.waitForRequest("**/actions/answer"),
      press(page, "Approve the release"),
    ]);
    expect(sent.postDataJSON().input).toEqual({ version: shown });
    await signInAgain(page);
    await soon(() => shop.repo.tags()).toEqual([`v${shown}`]);
    await card.ends("done");
  });

  test("a job that waits before the gates shows the diff of its unfinished pass", async () => {
    const agent = { implement: "echo halfway >hello.txt; exit 1" };
    const shop = await factory.project({ agent, manifest: { recovery_max_attempts: 0 } });
    const card = await waitingCard(shop, "unfinished");
    await textOf(region(await open(`${cardPath(shop, card)}&tab=diff`), "Diff")).toContain("+halfway");
  });

  test("a project's drafts do not come back for another of its name", async () => {
    const shop = await factory.project();
    const page = await open(`/tech-lead?project=${shop.name}`);
    const question = page.getByLabel("Your question");
    await question.fill("What of the old one?");
    await page.reload();
    expect(await question.inputValue()).toBe("What of the old one?");

    await page.goto("about:blank");
    await factory.act("project.remove", { name: shop.name });
    await factory.act("project.add", {
      name: shop.name,
      repo: shop.repo.path,
      box: "process",
      command: "true",
    });
    await page.goBack();
    await soon(() => question.inputValue()).toBe("");
  });

  test("a job stopped in mid-pass shows its diff, and earlier jobs offer only what they left", async () => {
    const implement = '[ $N = 2 ] && echo halfway >hello.txt; hold "pass-$N"';
    const shop = await factory.project({ agent: { implement } });
    const card = await shop.card();
    async function stopIn(pass) {
      await eventually(() => shop.agent.holding(`pass-${pass}`));
      await card.act("card.stop");
      await card.ends("stopped");
    }
    await stopIn(1);
    await card.act("card.move", { column: "todo" });
    await stopIn(2);
    const page = await open(`${cardPath(shop, card)}&tab=diff`);
    await textOf(region(page, "Diff")).toContain("+halfway");

    await card.act("card.move", { column: "todo" });
    await stopIn(3);
    await showTab(page, "Overview");
    const jobs = region(page, "Earlier jobs").getByRole("listitem");
    await soon(() => jobs.count()).toBe(2);
    const offers = await Promise.all(
      (await jobs.all()).map((job) => job.getByRole("button").allInnerTexts()),
    );
    expect(offers).toEqual([["Its log", "Its diff", "Download work"], ["Its log"]]);
    expect(await jobs.first().locator("time").getAttribute("datetime")).toBe(
      (await card.show()).earlierJobs[0].updatedAt,
    );
    await press(jobs.first(), "Its diff");
    await textOf(region(page, "Diff")).toContain("+halfway");
  });
}
