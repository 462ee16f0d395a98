import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attack, hostileServer } from "../previews/hostile.ts";
import { addShop } from "../previews/shop.ts";
import { describeWith } from "../support/components.ts";
import { eventually } from "../support/waiting.ts";
import { seriousIn } from "./axe.ts";
import { cardPath, openPreview, PASSWORD, press, region, sharedPanel, soon, textOf } from "./panel.ts";

describeWith(["chromium"], "a preview in the browser", () => {
  const panel = sharedPanel();
  const { factory } = panel;

  test("opens from the card with its log in view, follows a new commit, and can be shared and stopped", async () => {
    panel.allow(/status of (503|404|401)/);
    const gate = join(factory.dir, "may-start");
    const command = `echo Warming up; until test -e ${gate}; do sleep 0.1; done; node server.cjs`;
    writeFileSync(gate, "");
    const shop = await addShop(factory, { preview: { command } });
    const card = await shop.card();
    await card.waitsOn("merge");
    rmSync(gate);

    const page = await panel.open(cardPath(shop, card));
    const tab = await openPreview(page);
    await textOf(tab.locator("main")).toMatch(/Starting shop\d+ #1.*Warming up/s);
    await textOf(region(page, "Preview")).toMatch(/Starting.*Warming up/s);
    expect(await seriousIn(page)).toEqual([]);
    writeFileSync(gate, "");
    await textOf(tab.locator("h1")).toBe("Hello");

    await card.answer("adjust", { note: "Say welcome." });
    const { head } = await eventually(async () => {
      const { job } = await card.show();
      return job.steps.some(({ name }) => name === "adjust") && job.wait && job;
    });
    await textOf(region(page, "Preview")).toMatch(new RegExp(`Running\\s+${head.slice(0, 7)}`));
    await tab.reload();
    await textOf(tab.locator("h1")).toBe("Welcome");

    const shared = await page.getByRole("link", { name: "Link for your team" }).getAttribute("href");
    const { url } = await factory.act("invitation.create", { login: "designer", role: "viewer" });
    const token = new URL(url).hash.slice(1);
    const form = JSON.stringify({ login: "designer", token, password: PASSWORD });
    await fetch(`${factory.url}/auth/invitation/accept`, { method: "POST", body: form });
    const designer = await panel.visit(`${shared}/basket?items=2`);
    await designer.getByLabel("Login").fill("designer");
    await designer.getByLabel("Password").fill(PASSWORD);
    await press(designer, "Sign in");
    await designer.waitForURL(`${shared}/basket?items=2`);
    await textOf(designer.locator("h1")).toBe("Welcome");

    const inPanel = await designer.context().newPage();
    await inPanel.goto(factory.url);
    await press(inPanel, "Signed in as designer");
    await inPanel.getByRole("menuitem", { name: "Sign out" }).click();
    await inPanel.getByLabel("Login").waitFor();
    await designer.reload();
    await designer.getByLabel("Login").waitFor();

    await press(page, "Stop preview");
    await textOf(region(page, "Preview")).toContain("admin stopped the preview.");
    await tab.reload();
    await textOf(tab.locator("main")).toContain("admin stopped the preview.");
    await tab.close();
  });

  // Without its Content-Security-Policy, the page's requests reach the panel, which has to refuse them by itself.
  test.each([
    ["127.0.0.1", false],
    ["127.0.0.1", true],
    ["localhost", true],
  ])(
    "a hostile page cannot act as a person who is signed in at %s (policy ignored: %s)",
    async (host, bypassCSP) => {
      panel.allow(/./);
      const shop = await addShop(factory, { files: { "server.cjs": hostileServer } });
      const card = await shop.card();
      await card.waitsOn("merge");
      const at = (url, name = host) => url.replace("127.0.0.1", name);
      const page = await panel.visit(at(await panel.link()), { bypassCSP });
      const context = page.context();
      const [session] = await context.cookies();
      await page.goto(cardPath(shop, card));
      const tab = await openPreview(page);
      await textOf(tab.locator("h1")).toBe("Win a prize");

      const input = { project: shop.name, card: card.id, option: "merge" };
      const panels = [factory.url, at(factory.url, "localhost")];
      const read = await tab.evaluate(attack, { panels, cookieName: session.name, action: "answer", input });
      expect(read).toMatchObject({ opener: null, worker: "refused", ownApi: "<h1>Win a prize</h1>" });
      expect(read.replies).toEqual(Array(6).fill("refused"));
      const turnedAway = async () =>
        JSON.stringify(await factory.sql`select refusal from audit where action = 'request'`);
      if (bypassCSP) await soon(turnedAway).toContain(`The request came from ${new URL(tab.url()).origin}`);
      else expect(await turnedAway()).not.toContain(new URL(tab.url()).origin);

      const seen = await tab.evaluate(() => fetch("/seen").then((reply) => reply.text()));
      expect(seen).toContain("own=1");
      expect(seen + JSON.stringify(read)).not.toMatch(new RegExp(`bf_|${session.value.slice(0, 20)}`));
      expect(await context.cookies(at(factory.url))).toEqual([session]);
      expect((await card.show()).job).toMatchObject({ merged: false, wait: { cause: "merge" } });
      expect(
        await factory.sql`select from answers join jobs on jobs.id = job_id where project = ${shop.name}`,
      ).toHaveLength(0);

      // The same request does merge when the panel's own page sends it.
      await page.evaluate(
        (body) => fetch("/api/v1/actions/answer", { method: "POST", body }),
        JSON.stringify(input),
      );
      await eventually(async () => (await card.show()).job.merged);
    },
  );
});
