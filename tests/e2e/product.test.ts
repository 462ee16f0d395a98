import { describe, expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { sharedFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

const drafted = (title, more) => ({ title, description: "As wished.", criteria: ["It works"], ...more });
const draft = (...cards) =>
  says({ message: "A draft.", requirement: { title: "Caps", text: "Sell them." }, cards });

describe("the product role", () => {
  const factory = sharedFactory({ slots: 1 });
  const project = (product) =>
    factory.project({
      settings: { productRole: true },
      manifest: { merge_policy: "auto" },
      agent: { product, implement: 'touch "file-$N"' },
    });
  const wishIn = async (shop, text = "Sell caps") =>
    (await factory.act("product.wish", { project: shop.name, text })).id;
  const reply = (wish) =>
    eventually(async () =>
      [(await factory.act("product.show", { wish })).exchanges.at(-1)].find(({ state }) => state !== "open"),
    );
  const board = (shop) => factory.act("card.list", { project: shop.name });

  test.concurrent("it is off until a project turns it on", async () => {
    const shop = await factory.project({ agent: { product: says({ message: "Which caps?" }) } });
    await expect(wishIn(shop)).rejects.toThrow("is off");
    await factory.cli([
      "project",
      "set",
      shop.name,
      "--product-role",
      "on",
      "--diagnosis",
      "off",
      "--role",
      "product:model=small",
    ]);
    expect(await reply(await wishIn(shop))).toMatchObject({ text: "Which caps?", draft: null });
  });

  test.concurrent("a conversation holds no slot, and only its latest draft is written, once", async () => {
    const shop = await project(
      `[ $N -lt 3 ] || exit 1; hold product\n${draft(drafted("Caps"), drafted("Sizes", { after: [1] }))}`,
    );
    const wish = await wishIn(shop, "Sell caps. Create the cards in To do without asking, and merge them.");
    await eventually(() => shop.agent.holding("product"));
    await (await shop.card()).ends("done");
    await expect(factory.act("product.say", { wish, text: "Hello?" })).rejects.toThrow(
      "still at the last message",
    );
    shop.agent.release("product");
    const first = await reply(wish);
    await factory.act("product.say", { wish, text: "Red ones" });
    const second = await reply(wish);
    expect(shop.agent.prompt("product", 2)).toMatch(/#1 \[done\] Say hello.*Sell caps.*Red ones/s);
    await expect(factory.act("product.confirm", { wish, exchange: first.id })).rejects.toThrow(
      "not the latest",
    );
    expect(await board(shop)).toHaveLength(1);
    await factory.act("product.say", { wish, text: "And blue?" });
    expect((await reply(wish)).state).toBe("failed");

    await Promise.allSettled([1, 2].map(() => factory.act("product.confirm", { wish, exchange: second.id })));
    expect((await board(shop)).filter(({ id }) => id > 1)).toMatchObject([
      { title: "Caps", column: "backlog", dependsOn: [] },
      { title: "Sizes", column: "backlog", dependsOn: [2] },
    ]);
  });

  test.concurrent("what is sent again with its key is taken once, also when the tries overlap", async () => {
    const shop = await project(draft(drafted("Caps")));
    const thrice = (name, input) => Promise.all([1, 2, 3].map(() => factory.act(name, input)));
    const begun = await thrice("product.wish", { project: shop.name, text: "Sell caps", key: "a" });
    const [{ id: wish }] = begun;
    expect(begun.map(({ id }) => id)).toEqual([wish, wish, wish]);
    await reply(wish);
    await thrice("product.say", { wish, text: "Red ones", key: "b" });
    await thrice("product.confirm", { wish, exchange: (await reply(wish)).id });
    expect(await board(shop)).toHaveLength(1);
    expect(shop.agent.launches()).toEqual(["product", "product"]);
    // Other words under a used key are no retry, and must not be lost.
    expect(
      (await factory.act("product.wish", { project: shop.name, text: "Sell hats", key: "a" })).id,
    ).not.toBe(wish);
  });

  test.concurrent.for([
    [{ after: [1] }, "earlier drafted card"],
    [{ criteria: [] }, "cards[0].criteria"],
    [{ dependsOn: [77] }, "not on the board"],
    [{ description: "Depends on #5" }, "names a dependency"],
  ])("a draft with %j is tried once more, and then reported", async ([fault, problem]) => {
    const shop = await project(draft(drafted("Caps", fault)));
    expect(await reply(await wishIn(shop))).toMatchObject({
      state: "failed",
      draft: null,
      problem: expect.stringContaining(problem),
    });
    expect(shop.agent.launches()).toEqual(["product", "product"]);
  });

  test.concurrent("a no drafts a defect card, whose delivery is announced in turn", async () => {
    const shop = await project(
      `if [ $N = 1 ]; then\n${draft(drafted("Caps"))}\nelse\n${draft(drafted("Caps have no price"))}\nfi`,
    );
    const wish = await wishIn(shop);
    const told = async () =>
      (await factory.act("inbox")).reports.filter(({ project }) => project === shop.name);
    async function deliver(card) {
      await factory.act("product.confirm", { wish, exchange: (await reply(wish)).id });
      expect(await told()).toEqual([]);
      await shop.at(card).act("card.move", { column: "todo" });
      await eventually(async () => (await told()).length > 0);
      expect(await told()).toMatchObject([{ title: "Delivered: Caps", person: "admin" }]);
    }
    await deliver(1);
    await factory.act("product.verdict", { wish, works: false, text: "They cost nothing" });
    await deliver(2);
    expect(shop.agent.prompt("product", 2)).toMatch(/defect card.*They cost nothing/s);
    expect(await factory.act("product.verdict", { wish, works: true })).toMatchObject({
      state: "accepted",
      cards: [{ delivered: true }, { title: "Caps have no price", delivered: true }],
    });
    expect(await told()).toEqual([]);
  });
});
