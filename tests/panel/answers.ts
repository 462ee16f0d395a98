import { expect, test } from "vitest";
import { startDeployer } from "../support/deployer.ts";
import { alertIn, cardPath, press, region, signInAgain, soon, textOf } from "./panel.ts";

export function answerTests({ factory, open, allow }) {
  const agent = { adjust: "echo louder >hello.txt" };

  test("a new card goes through its merge to production by buttons", async () => {
    allow(/status of 403/);
    const deployer = await startDeployer();
    const { staging, prod } = deployer.environments();
    const environments = { staging: { ...staging, url: "https://staging.example.test/" }, prod };
    const shop = await factory.project({ manifest: { environments } });
    deployer.follow(shop.repo);
    const page = await open(`/board?project=${shop.name}`);

    await press(page, "New card");
    await page.getByLabel("Title").fill("Say hello");
    await press(page, "Add to To do");
    await textOf(region(page, "Needs action")).toContain("cost unknown");
    await soon(() => page.title()).toBe(`(1) ${shop.name} · BeeverForge`);
    await page.getByRole("link", { name: "Needs you" }).click();
    await page.getByRole("link", { name: "Say hello" }).click();
    await textOf(region(page, "Conditions for an automatic merge")).toContain("merge_policy is human");
    expect(shop.repo.show("hello.txt")).toBeNull();

    await press(page, "Merge");
    await page.getByLabel("Version").fill("2.5.0");
    expect(shop.repo.show("hello.txt")).toBe("hello");
    expect(shop.repo.tags()).toEqual([]);
    await press(page, "Approve the release");
    await signInAgain(page);
    await textOf(page.locator("main")).toContain("Released to prod in v2.5.0.");
    expect(shop.repo.tip("v2.5.0")).toBe(shop.repo.tip());
    expect(await page.getByRole("link", { name: "staging" }).getAttribute("href")).toBe(
      environments.staging.url,
    );
    await soon(() => page.title()).toBe("Say hello #1 · BeeverForge");
    await page.getByRole("link", { name: "Needs you" }).click();
    await textOf(region(page, "Recently ended")).toContain("Released to prod");
  });

  test("asking for changes takes a note, which survives live updates and reaches the agent", async () => {
    const shop = await factory.project({ agent });
    const card = await shop.card();
    const page = await open(`${cardPath(shop, card)}&tab=diff`);
    await press(page, "Ask for changes");
    await textOf(alertIn(page)).toContain("Say in the note");

    await page.keyboard.type("Say it ");
    await factory.act("person.set", { login: "olga", role: "operator" });
    await card.act("card.assign", { owner: "olga" });
    await textOf(page.locator("main")).toContain("Owner: olga");
    await page.keyboard.type("louder");
    await press(page, "Ask for changes");
    await textOf(region(page, "Diff")).toContain("+louder");
    expect(shop.agent.prompt("adjust")).toContain("Say it louder");
    expect(await page.getByLabel("Note").inputValue()).toBe("");
  });

  test("an answer to a wait that has passed is refused visibly, and merges nothing", async () => {
    allow(/status of 409/);
    const shop = await factory.project({ agent });
    const card = await shop.card();
    await card.waitsOn("merge");
    // A stream that never opens leaves the page as it was first read.
    const page = await open(cardPath(shop, card), { prepare: (it) => it.route("**/changes", () => {}) });
    await region(page, "Needs you").waitFor();
    await card.answer("adjust", { note: "Louder" });
    const { head } = await card.waitsOn("merge");

    await press(page, "Merge");
    await textOf(alertIn(page)).toMatch(/admin has already answered.*See where it stands/s);
    await textOf(region(page, "Needs you")).toContain(head.slice(0, 10));
    expect(await alertIn(page).isVisible()).toBe(true);
    expect(shop.repo.merges()).toEqual([]);
  });

  test("discarding asks once more, and the work stays within reach", async () => {
    const shop = await factory.project({ agent: { implement: "echo first try; echo hello >hello.txt" } });
    const card = await shop.card();
    const page = await open(cardPath(shop, card));
    await press(page, "Discard");
    await press(page.getByRole("dialog"), "Cancel");
    const { branch, head } = await card.waitsOn("merge");
    await press(page, "Discard");
    await press(page.getByRole("dialog"), "Discard");
    await textOf(page.locator("main")).toContain("admin discarded the change.");
    await card.ends("discarded");

    const [bundle] = await Promise.all([page.waitForEvent("download"), press(page, "Download work")]);
    shop.repo.git("fetch", await bundle.path(), `${branch}:rescued`);
    expect(shop.repo.tip("rescued")).toBe(head);
    await press(page, "Close");

    await press(page, "Edit ticket");
    await page.getByLabel("Ticket in Markdown").fill("Depends on #2");
    await shop.card("Foundation", "", false);
    await press(page, "Save");
    await page.getByRole("link", { name: "#2" }).waitFor();
    await press(page, "Move to To do");
    await press(region(page, "Earlier jobs"), "Its log");
    await textOf(page.getByRole("log")).toContain("first try");
  });
}
