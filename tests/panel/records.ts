import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { asks, completion, startVendor } from "../support/vendor.ts";
import { showTab } from "./line-comments.ts";
import { button, cardPath, press, region, soon, textOf } from "./panel.ts";

export function recordTests({ factory, open }) {
  test("the log grows live, keeps only its end in the page, and downloads whole", async () => {
    const implement = "echo begun; hold more; seq -f 'line %050.0f' 60000; echo the end; hold forever";
    const shop = await factory.project({ agent: { implement } });
    const card = await shop.card();
    const page = await open(cardPath(shop, card));
    await press(page, "Log of implement");
    const log = page.getByRole("log");
    await textOf(log).toContain("begun");
    expect(await page.locator("main").innerText()).not.toContain("$0");

    shop.agent.release("more");
    await soon(async () => (await log.textContent()).slice(-8)).toBe("the end\n");
    expect((await log.textContent()).length).toBeLessThan(250_000);
    expect(await log.evaluate((it) => it.scrollHeight - it.scrollTop - it.clientHeight)).toBeLessThan(2);
    await log.press("Home");
    await button(page, "Follow the end").waitFor();
    const [file] = await Promise.all([page.waitForEvent("download"), press(page, "Download log")]);
    expect(readFileSync(await file.path(), "utf8").match(/^line /gm)).toHaveLength(60_000);

    await press(page, "Stop job");
    await press(page.getByRole("dialog"), "Stop job");
    await card.ends("stopped");
  });

  test("the cost of a model without a price is an estimate on the card, the board and the insights", async () => {
    const vendor = await startVendor(() => completion(10_000, 2000));
    onTestFinished(vendor.stop);
    await factory.act("credential.set", { name: "OPENAI_API_KEY", value: "a-dummy-key" });
    const settings = { modelApi: "chat", modelUrl: vendor.url };
    const shop = await factory.project({ settings, agent: { implement: asks(1, "home-made") } });
    const card = await shop.card();
    await card.waitsOn("merge");
    const page = await open(cardPath(shop, card));
    await textOf(region(page, "Stages")).toContain("$0.30 (estimate)");
    for (const path of [`/board?project=${shop.name}`, `/insights?project=${shop.name}`]) {
      await page.goto(path);
      await textOf(page.locator("main")).toContain("$0.30 (estimate)");
    }
  });

  test("a red gate names its failed tests, as text", async () => {
    const command = "node --test --test-reporter=junit cart.test.mjs >.git/junit.xml";
    const failing = 'test("rounds *half* up", () => { throw new Error("expected 12"); });';
    const shop = await factory.project({
      files: { "cart.test.mjs": 'import test from "node:test";\ntest("adds", () => {});\n' },
      manifest: { validate: { test: { command, report: ".git/junit.xml" } } },
      agent: { implement: `echo '${failing}' >>cart.test.mjs` },
    });
    const card = await shop.card();
    await card.waitsOn("gates");
    const gates = region(await open(cardPath(shop, card)), "Gates");
    await textOf(gates).toContain("2 tests ran.");
    expect(await gates.getByText(/^Failed:/).allInnerTexts()).toEqual(["Failed: rounds *half* up"]);
  });

  test("markup and control characters stay text in tickets, logs and diffs", async () => {
    const markup = "<img src=/planted onerror=alert(1)><script>alert(2)</script> ![x](/planted)";
    const implement = `printf '\\033[31m%s \\342\\200\\256end\\n' '${markup}' | tee page.html`;
    const shop = await factory.project({ agent: { implement } });
    const card = await shop.card(markup, `## Acceptance criteria\n\n- ${markup}`);
    const page = await open(cardPath(shop, card));
    async function showsOnlyText(locator, text) {
      await textOf(locator).toContain(text);
      expect(await page.locator("main :is(img, script)").count()).toBe(0);
    }

    await region(page, "Needs you").waitFor();
    await showsOnlyText(region(page, "Ticket"), markup);
    await showTab(page, "Log");
    await showsOnlyText(page.getByRole("log"), `\n${markup} end`);
    await showTab(page, "Diff");
    await showsOnlyText(region(page, "Diff"), `+‹U+001B›[31m${markup} ‹U+202E›end`);
    await showTab(page, "Pull request");
    await showsOnlyText(page.locator("main"), "Why this needs a person");
    await page.locator("main").getByRole("link", { name: shop.name }).click();
    await showsOnlyText(region(page, "Needs action"), markup);
    await page.getByRole("link", { name: "Needs you" }).click();
    await showsOnlyText(page.locator("main"), markup);
  });
}
