import { expect, onTestFinished, test } from "vitest";
import { startDeployer } from "../support/deployer.ts";
import { asks, completion, startVendor } from "../support/vendor.ts";
import { eventually } from "../support/waiting.ts";
import { press, region, soon, textOf } from "./panel.ts";
import { visitAs, waitingCard, waitOf } from "./waits.ts";

export function overviewTests(panel) {
  const { factory, open } = panel;

  test("home follows what runs and is next, and keeps what happened until each person has seen it", async () => {
    const [vendor, deployer] = [await startVendor(() => completion(10_000, 2000)), await startDeployer()];
    onTestFinished(vendor.stop);
    await factory.act("credential.set", { name: "OPENAI_API_KEY", value: "a-dummy-key" });
    const shop = await factory.project({
      settings: { modelApi: "chat", modelUrl: vendor.url },
      manifest: { merge_policy: "auto", environments: deployer.environments() },
      agent: { implement: `hold "pass-$N"\n${asks(1, "home-made")}` },
    });
    deployer.follow(shop.repo);
    const page = await visitAs(panel, "vera", "viewer");
    const digest = region(page, "Since you last looked");
    await textOf(region(page, "Running")).toContain("No job is running.");

    const hats = await shop.card("Sell hats");
    const caps = await shop.card("Sell caps", "Depends on #1");
    await textOf(region(page, "Running")).toMatch(/Sell hats.*implement/s);
    await textOf(region(page, "Next")).toMatch(/Sell caps.*#1/s);
    shop.agent.release("pass-1");
    await hats.waitsOn("promote");
    await hats.answer("approve", { input: { version: "1.0.0" } });
    await hats.ends("done");
    const happened = /Spent: \$0\.30 \(estimate\)\s+Merged: 1\s+Sell hats.*Released: 1\s+v1\.0\.0/s;
    await textOf(digest).toMatch(happened);
    await page.reload();
    await textOf(digest).toMatch(happened);

    // What happens between the reading and the click has not been seen.
    await eventually(() => shop.agent.holding("pass-2"));
    await page.route("**/actions/digest.seen", async (route) => {
      await caps.act("card.stop");
      await caps.ends("stopped");
      await route.continue();
    });
    await press(digest, "Mark as seen");
    await textOf(digest).not.toContain("Merged");
    await textOf(digest).toMatch(/Spent: \$0\.00\s+Stopped: 1\s+Sell caps.*admin stopped the job/s);
    expect(await factory.sql`select from audit where action = 'digest.seen'`).toHaveLength(0);

    expect((await factory.cli(["home", "--seen"])).stdout).toMatch(
      /Running: 0.*Merged: 1\n.*Sell hats.*v1\.0\.0.*Stopped: 1.*Spent: \$0\.30/s,
    );
    expect(await factory.act("digest")).toMatchObject({ merged: { count: 0 }, spent: { knownCostUsd: 0 } });
  });

  test("Needs you shows only my cards, says how many it hides, and remembers that", async () => {
    const shop = await factory.project();
    const [mine, theirs] = [
      await waitingCard(shop, "merge", "Mine"),
      await waitingCard(shop, "merge", "Theirs"),
    ];
    await factory.act("person.set", { login: "olga", role: "operator" });
    const page = await open("/");
    await page.getByLabel("Only mine").check();
    await waitOf(page, shop, theirs).waitFor();
    await theirs.act("card.assign", { owner: "olga" });
    await textOf(page.locator("main")).toContain("1 other wait hidden");
    await page.reload();
    await waitOf(page, shop, mine).waitFor();
    expect(await page.locator("article h2").allInnerTexts()).toEqual(["Mine"]);
    expect((await factory.cli(["inbox", "--mine"])).stdout).toMatch(/^\S+ #1 +Mine .*\n\nHidden, .*: 1\n$/);
    await page.getByLabel("Only mine").uncheck();
    await soon(() => page.locator("article h2").allInnerTexts()).toEqual(["Mine", "Theirs"]);
  });
}
