import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { stringify } from "yaml";
import { createAgent } from "../support/agent.ts";
import { openBrowser } from "../support/browser.ts";
import { describeWith } from "../support/components.ts";
import { startDeployer } from "../support/deployer.ts";
import { startFactory } from "../support/factory.ts";
import { plainManifest } from "../support/project.ts";
import { createRepository } from "../support/repository.ts";
import { adjustFromLine } from "./line-comments.ts";
import { walkNewProject } from "./new-project.ts";
import { press, region, signInAgain, textOf } from "./panel.ts";

describeWith(["chromium"], "a new installation", () => {
  test("goes from its first sign-in to a release with nothing but a browser", async () => {
    const factory = await startFactory();
    onTestFinished(factory.stop);
    const browser = await openBrowser();
    onTestFinished(browser.close);
    const repo = createRepository(join(factory.dir, "shop"), { "README.md": "A shop.\n" });
    const agent = createAgent(join(factory.dir, "agent"), {
      implement: "echo hello >hello.txt",
      adjust: "echo HELLO >hello.txt",
    });
    const deployer = await startDeployer();
    deployer.follow(repo);

    const page = await browser.visit(/Sign in: +(\S+)/.exec(factory.output)[1]);
    async function showReleases() {
      await page.getByRole("navigation", { name: "Main" }).getByRole("link", { name: "shop" }).click();
      await page.getByRole("link", { name: "Releases" }).click();
    }
    await page.locator("main").getByRole("link", { name: "Add a project" }).click();
    await walkNewProject(page, {
      name: "shop",
      repo: repo.path,
      command: agent.command,
      manifest: stringify({ ...plainManifest, environments: deployer.environments() }),
      title: "Say hello",
    });
    await region(page, "Needs you").waitFor();
    await adjustFromLine(page, { path: "hello.txt", line: 1, text: "Say it louder" });
    await textOf(region(page, "Diff")).toContain("+HELLO");
    expect(agent.prompt("adjust")).toContain("hello.txt:1\n> hello\nSay it louder");
    expect(repo.show("hello.txt")).toBeNull();

    await press(page, "Merge");
    await showReleases();
    await textOf(page.locator("main")).toMatch(/Say hello/);
    expect([repo.show("hello.txt"), repo.tags()]).toEqual(["HELLO", []]);
    await page.getByRole("link", { name: "Needs you" }).click();
    await press(page, "Approve the release");
    await signInAgain(page);
    await textOf(page.locator("main")).toContain("Released to prod in v0.1.0.");
    expect(repo.tip("v0.1.0")).toBe(repo.tip());

    await showReleases();
    await textOf(page.locator("main")).toMatch(
      /Production.*v0\.1\.0.*Release decisions.*v0\.1\.0.*admin approved/s,
    );
    await page.getByRole("link", { name: "Insights" }).click();
    await textOf(page.locator("main")).toMatch(/Cards merged\s+1\b/);
    expect(browser.problems.filter((text) => !text.includes("status of 403"))).toEqual([]);
  });
});
