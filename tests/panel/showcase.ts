import { says } from "../support/agent.ts";
import { startDeployer } from "../support/deployer.ts";
import { startModel } from "../support/model.ts";

const TICKET = `Customers want to know what they will **really** pay.

## Acceptance criteria

- The total includes tax
- An empty basket costs nothing`;

const TOTAL = `export function total(items) {
  const net = items.reduce((sum, item) => sum + item.price, 0);
  return Math.round(net * 1.2); // in cents
}`;

const approval = {
  verdict: "approve",
  summary: "The change does what the ticket asks.",
  criteria: [
    { passed: true, reason: "total() adds 20%." },
    { passed: true, reason: "The sum starts at 0." },
  ],
};

/** A card by the real Claude Code, with a scripted model, that waits for its merge. */
async function claudeCard(factory) {
  const model = await startModel({
    size: { answer: { verdict: "fit", plan: "1. Add the tax in `total()`.\n2. Round to cents." } },
    implement: {
      run: ["ls no-such-folder", `cat >total.js <<'END'\n${TOTAL}\nEND`, "wc -l total.js"],
      say: "I added **20% tax** in `total()`.",
    },
    review: { answer: approval },
  });
  await factory.act("credential.set", {
    name: "ANTHROPIC_API_KEY",
    value: "dummy-key-for-the-scripted-model",
  });
  const shop = await factory.project({
    files: { "total.js": "export function total(items) {\n  return items.length;\n}\n" },
    manifest: { preflight: { enabled: true }, review_mode: "blocking" },
    settings: { harness: "claude_code", command: null, modelUrl: model.url },
  });
  const card = await shop.card("Show the total with its tax", TICKET);
  await card.waitsOn("merge").finally(model.stop);
  return { shop, card };
}

/** A project with a card in every column: one released, one before its release, and one with a red gate. */
async function busyProject(factory) {
  const deployer = await startDeployer();
  const shop = await factory.project({
    settings: { diagnosis: true, productRole: true },
    manifest: {
      validate: { test: "test ! -e broken || { echo 'expected 12, got 10'; false; }" },
      merge_policy: "auto",
      review_mode: "blocking",
      environments: deployer.environments(),
    },
    agent: {
      implement:
        'grep -q Break "$PROMPT" && touch broken; grep -q Slow "$PROMPT" && hold slow; echo hi >"file-$N"',
      review: says(approval),
      tech_lead: says({
        happened: "The test gate is red.",
        why: "The last page drops **two items**.",
        option: "resume",
        note: "Round the page count up.",
      }),
      product: says({
        message: "Here is a draft.",
        questions: ["Do gift cards expire?"],
        overlaps: [{ card: 1, why: "It also changes the total." }],
        requirement: { title: "Gift cards", text: "Customers pay with a gift card." },
        cards: [{ title: "Redeem a gift card", description: "At checkout.", criteria: ["The total falls"] }],
      }),
    },
  });
  deployer.follow(shop.repo);
  const released = await shop.card("Sell caps", TICKET);
  await released.waitsOn("promote");
  await released.answer("approve");
  await released.ends("done");
  await (await shop.card("Let customers cancel an order", TICKET)).waitsOn("promote");
  const red = await shop.card("Break the basket into pages", TICKET);
  await red.waitsOn("gates");
  const slow = await shop.card("Slow down repeated searches", TICKET);
  await shop.card("Page the order history", `Depends on #${red.id}`);
  await shop.card("Send a reminder about a forgotten basket", "", false);
  const wish = await factory.act("product.wish", { project: shop.name, text: "I want to sell gift cards." });
  return { shop, red, slow, wish };
}

/** Fills a factory, so that every page has something to show. */
export async function showcase(factory) {
  const [claude, busy] = await Promise.all([claudeCard(factory), busyProject(factory)]);
  await factory.act("token.create", { name: "nightly" });
  const invitation = await factory.act("invitation.create", { login: "newcomer", role: "operator" });
  return { claude, busy, invitation };
}
