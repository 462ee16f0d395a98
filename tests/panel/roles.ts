import { expect, onTestFinished, test } from "vitest";
import { startModel } from "../support/model.ts";
import { cardPath, press, region, soon, textOf } from "./panel.ts";

const drafted = (title, after) => ({ title, after, description: "As wished.", criteria: [`${title} works`] });

/** The roles think through the real Claude Code, and a script does the work. */
export function roleTests({ factory, open }) {
  async function project(script, options) {
    const model = await startModel(script);
    onTestFinished(model.stop);
    await factory.act("credential.set", {
      name: "ANTHROPIC_API_KEY",
      value: "dummy-key-for-the-scripted-model",
    });
    const claude = { harness: "claude_code", modelUrl: model.url };
    const settings = { diagnosis: true, productRole: true, roles: { tech_lead: claude, product: claude } };
    return {
      model,
      shop: await factory.project({ manifest: { merge_policy: "auto" }, settings, ...options }),
    };
  }

  test("a failed job gets a diagnosis, and its recommended option recovers it", async () => {
    const answer = {
      happened: "It wrote <b>nothing</b>.",
      why: "No file is named.",
      option: "resume",
      note: "Write hello.txt",
    };
    const { model, shop } = await project(
      {
        tech_lead: [
          { run: ["touch by-the-lead"], answer },
          { answer: { answer: "It is **merged**.", proposal: null } },
        ],
      },
      { agent: { implement: 'grep -q "Write hello.txt" "$PROMPT" && echo hello >hello.txt; true' } },
    );
    const card = await shop.card();
    const page = await open(cardPath(shop, card));
    await textOf(region(page, "Needs you")).toMatch(/<b>nothing<\/b>.*No file is named.*Write hello.txt/s);
    await press(page, "Do as proposed");
    await region(page, "Needs you").waitFor({ state: "detached" });
    await card.ends("done");
    expect([shop.repo.show("hello.txt"), shop.repo.show("by-the-lead")]).toEqual(["hello", null]);

    await page.getByRole("tab", { name: "Tech-lead" }).click();
    await page.getByLabel("Your question").fill("Where does it stand?");
    await press(page, "Ask");
    await textOf(page.getByRole("list", { name: "Conversation" })).toMatch(
      /admin confirmed it.*Where does it stand.*It is merged/s,
    );
    expect(model.passes("tech_lead")).toBe(2);
    const metered = await factory.act("metrics", { by: ["role"], project: shop.name });
    expect(metered).toContainEqual(
      expect.objectContaining({
        group: { role: "tech_lead" },
        passes: 2,
        costUsd: expect.toSatisfy((usd) => usd > 0),
      }),
    );
  });

  test("a wish becomes three dependent cards, which are delivered and announced", async () => {
    const cards = [drafted("Catalog", []), drafted("Basket", [1]), drafted("Checkout", [2])];
    const { shop } = await project(
      {
        product: [
          {
            answer: {
              message: "One question.",
              questions: ["Which colours?"],
              overlaps: [{ card: 1, why: "It lists hats." }],
            },
          },
          {
            answer: {
              message: "Here is a draft.",
              requirement: { title: "Red caps", text: "Customers buy red caps." },
              cards,
            },
          },
        ],
      },
      { agent: { implement: `grep -m1 -o '^# .*' "$PROMPT" >>order.txt` } },
    );
    await shop.card("List hats", "", false);
    const page = await open(`/board?project=${shop.name}`);
    await page.getByRole("link", { name: "Product" }).click();
    await page.getByLabel("What do you wish for?").fill("I want to sell caps");
    await press(page, "Talk it over");
    await textOf(region(page, "Conversation")).toMatch(/Which colours\?.*overlaps with #1: It lists hats/s);
    await page.getByLabel("Your reply").fill("Red");
    await press(page, "Send");
    await textOf(page.getByRole("list", { name: "Drafted cards" })).toMatch(/Checkout\s+After draft 2/);
    expect(await factory.act("card.list", { project: shop.name })).toHaveLength(1);

    await press(page, "Create in Backlog");
    await textOf(region(page, "Cards")).toMatch(/0 of 3 delivered(.*Backlog){3}/s);
    expect((await factory.act("card.list", { project: shop.name })).map((card) => card.dependsOn)).toEqual([
      [],
      [],
      [2],
      [3],
    ]);
    await press(page, "Move them to To do");
    await textOf(region(page, "Cards")).toContain("3 of 3 delivered");
    expect(shop.repo.show("order.txt")).toBe("# Catalog\n# Basket\n# Checkout");

    await page.getByRole("link", { name: "Needs you" }).click();
    await region(page, "Reports").getByRole("link", { name: "Delivered: Red caps" }).click();
    await press(page, "Yes, it works");
    await soon(async () => (await factory.act("product.list", { project: shop.name }))[0].state).toBe(
      "accepted",
    );
  });
}
