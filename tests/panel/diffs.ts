import { expect, test } from "vitest";
import { adjustFromLine, commentOnLine, lineButton } from "./line-comments.ts";
import { button, cardPath, press, region, soon, textOf } from "./panel.ts";

export function diffTests({ factory, open, link, visit }) {
  test("comments by mouse and keyboard survive a reload, and become the agent's instruction", async () => {
    const agent = {
      implement: "echo A store. >README.md; echo hello >hello.txt",
      adjust: "echo louder >hello.txt",
    };
    const shop = await factory.project({ agent });
    const card = await shop.card();
    const page = await open(cardPath(shop, card));
    await commentOnLine(page, { path: "README.md", line: 1, text: "Not a store" });
    await page.keyboard.press("ArrowUp");
    await page.keyboard.press("Enter");
    await page.keyboard.type("This was right");
    await page.reload();
    await textOf(region(page, "Diff")).toMatch(
      /-A shop\.\s+This was right.*\+A store\.\s+Not a store.*2 comments/s,
    );

    await press(page, "Merge");
    await textOf(page.getByRole("dialog")).toContain("2 line comments that the agent has not seen");
    await press(page.getByRole("dialog"), "Cancel");
    await press(page, "Edit the comment on line 1 of README.md");
    await press(page, "Delete");
    await press(page, "Edit the comment on removed line 1 of README.md");
    await page.keyboard.type(" before");
    await page.keyboard.press("Escape");
    await adjustFromLine(page, { path: "hello.txt", line: 1, text: "Say it louder" });
    await textOf(region(page, "Diff")).toContain("+louder");
    const prompt = shop.agent.prompt("adjust");
    expect(prompt).toContain("hello.txt:1\n> hello\nSay it louder");
    expect(prompt).toMatch(/README\.md:1 \(a removed line.*\)\n> A shop\.\nThis was right before/);
    expect(prompt).not.toContain("Not a store");
    expect(await button(page, "Send to the agent").count()).toBe(0);
  });

  test("a long diff is coloured, has only its view in the page, and takes a comment by touch", async () => {
    const implement = "seq -f 'const n%.0f = 1;' 5000 >long.ts; echo last >z.txt";
    const shop = await factory.project({ agent: { implement } });
    const card = await shop.card();
    const page = await visit(await link(), {
      viewport: { width: 390, height: 720 },
      hasTouch: true,
      isMobile: true,
    });
    await page.goto(`${cardPath(shop, card)}&tab=diff`);
    const colourOf = (locator) => locator.first().evaluate((it) => getComputedStyle(it).color);
    const keyword = await colourOf(page.getByText("const", { exact: true }));
    expect(keyword).not.toBe(await colourOf(page.getByRole("code").filter({ hasText: "n1 =" })));
    expect(await page.getByRole("button", { name: /^Comment on/ }).count()).toBeLessThan(200);

    await button(page, "Go to a file").tap();
    await page.getByRole("navigation", { name: "Files" }).getByText("z.txt").tap();
    await lineButton(page, "long.ts", 5000).waitFor();
    await page.getByText("+last").tap();
    await page.keyboard.type("Why?");
    await soon(() => page.getByLabel("Your comment on line 1 of z.txt").inputValue()).toBe("Why?");
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  });

  test("the end of a long line is shown on request, which starts no comment", async () => {
    const shop = await factory.project({ agent: { implement: "printf '%02500d hidden()\\n' 0 >wide.js" } });
    const card = await shop.card();
    const page = await open(`${cardPath(shop, card)}&tab=diff`);
    await press(page, "Show 509 more characters");
    await textOf(region(page, "Diff")).toContain(`+${"0".repeat(2500)} hidden()`);
    expect(await page.getByLabel("Your comment on line 1 of wide.js").count()).toBe(0);
  });
}
