import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { eventually } from "../support/waiting.ts";
import { alertIn, button, cardPath, press, region, soon, textOf } from "./panel.ts";
import { visitAs, waitingCard } from "./waits.ts";

const draft = says({
  message: "A draft.",
  requirement: { title: "Caps", text: "Sell them." },
  cards: [{ title: "Caps", description: "As wished.", criteria: ["It works"] }],
});

/** The action is carried out, and its reply never arrives. */
const loseReply = (page, action) =>
  page.route(`**/actions/${action}`, (route) => route.fetch().then(() => route.abort()), { times: 1 });

export function conversationTests(panel) {
  const { factory, open, allow } = panel;
  const wishing = () =>
    factory.project({
      settings: { productRole: true },
      manifest: { merge_policy: "auto" },
      agent: { product: draft, implement: 'touch "file-$N"' },
    });

  test("a wish is begun once after a lost reply, and after a No somebody else can say, by name, that it works", async () => {
    allow(/ERR_FAILED/);
    const shop = await wishing();
    const page = await open(`/product?project=${shop.name}`);
    await page.getByLabel("What do you wish for?").fill("Sell caps");
    await loseReply(page, "product.wish");
    await press(page, "Talk it over");
    await textOf(alertIn(page)).toContain("does not answer");
    await page.reload();
    await press(page, "Talk it over");
    await press(page, "Create in Backlog");
    await press(page, "Move it to To do");
    expect(await factory.act("product.list", { project: shop.name })).toHaveLength(1);
    expect(shop.agent.launches().filter((role) => role === "product")).toHaveLength(1);

    await press(page, "No");
    await page.getByLabel("What goes wrong?").fill("They are blue");
    await press(page, "Draft a defect card");
    await textOf(page.locator("main")).toContain("admin said that it does not work");
    const other = await visitAs(panel, "olga", "operator");
    await other.goto(page.url());
    await textOf(region(other, "Does it work?")).toContain("the answer has your name");
    await press(other, "Mark it as working");
    await textOf(page.locator("main")).toContain("For admin · olga said that it works");
    await page.getByRole("link", { name: "Product" }).click();
    await textOf(region(page, "Wishes and requirements")).toContain("olga said that it works");
  });

  test("a wish goes on after one of its cards is reverted", async () => {
    const shop = await wishing();
    const { id: wish } = await factory.act("product.wish", { project: shop.name, text: "Sell caps" });
    const page = await open(`/product?project=${shop.name}&wish=${wish}`);
    await press(page, "Create in Backlog");
    await press(page, "Move it to To do");
    await region(page, "Delivered").waitFor();
    await shop.at(1).act("card.revert");
    await textOf(region(page, "Does it work?")).toContain("never to be delivered: #1");

    await page.getByLabel("Your reply").fill("Try it again");
    await press(page, "Send");
    await press(page, "Create in Backlog");
    await press(page, "Move it to To do");
    await textOf(region(page, "Delivered")).toContain("all of it is delivered");
    expect((await factory.act("product.show", { wish })).cards).toMatchObject([{ id: 3, delivered: true }]);
  });

  test("the Tech-lead tab opens at its newest entry, offers the earlier ones, and offers a merge only to approvers", async () => {
    allow(/ERR_FAILED/);
    const proposal = { action: "answer", card: 1, option: "merge" };
    const shop = await factory.project({ agent: { tech_lead: says({ answer: "It is ready.", proposal }) } });
    const card = await waitingCard(shop, "merge");
    await factory.sql`
      insert into exchanges (id, project, card, purpose, person, said, state, reply, created_at)
      select 'role' || n, ${shop.name}, 1, 'question', 'admin', 'Question ' || n || '.', 'answered', '{"text": "An answer."}',
        now() - (40 - n) * interval '1 minute' from generate_series(1, 35) n`;
    const page = await visitAs(panel, "olga", "operator", { viewport: { width: 390, height: 720 } });
    await page.goto(`${cardPath(shop, card)}&tab=lead`);
    const entries = page.getByRole("list", { name: "Conversation" }).getByRole("listitem");
    await soon(async () => (await page.getByText("Question 35.").boundingBox()).y).toSatisfy(
      (y) => y > 0 && y < 720,
    );
    await press(page, "Show earlier entries (5 left)");
    await textOf(entries.first()).toContain("Question 1.");

    await page.getByLabel("Your question").fill("Is it ready?");
    await loseReply(page, "lead.ask");
    await press(page, "Ask");
    await textOf(entries.last()).toContain("Only somebody with the approver role");
    await press(page, "Ask");
    await soon(() => page.getByLabel("Your question").inputValue()).toBe("");
    expect((await card.act("lead.thread")).earlier).toBe(6);
    expect(await button(page, "Do as proposed").count()).toBe(0);
    await button(await open(`${cardPath(shop, card)}&tab=lead`), "Do as proposed").waitFor();
  });

  test("a failed diagnosis is told without the names of its answer's fields", async () => {
    const shop = await factory.project({
      settings: { diagnosis: true },
      manifest: { recovery_max_attempts: 0 },
      agent: { implement: "true", tech_lead: says({ thoughts: "Hm." }) },
    });
    const card = await waitingCard(shop, "no_change");
    const diagnosis = region(await open(cardPath(shop, card)), `Diagnosis of ${shop.name} #1`);
    await textOf(diagnosis).toContain("The model answered twice in a form that could not be used.");
    expect(await diagnosis.innerText()).not.toMatch(/happened|expected string/);
    await eventually(async () => (await card.act("lead.thread")).exchanges[0]?.problem?.includes("happened"));
  });
}
