import fc from "fast-check";
import { expect, test } from "vitest";
import { sharedFactory } from "../support/factory.ts";

const factory = sharedFactory();

async function backlogOf(titles) {
  const shop = await factory.project();
  for (const title of titles) await shop.card(title, "", false);
  const column = async (name, input) =>
    (await factory.act("board", { project: shop.name, ...input })).find((it) => it.column === name);
  return { shop, column, ids: async (input) => (await column("backlog", input)).cards.map(({ id }) => id) };
}

test("a card goes just above another, however often the same gap is halved", async () => {
  const { shop, ids } = await backlogOf(["a", "b", "c", "d", "e"]);
  let order = [1, 2, 3, 4, 5];
  const anyPlace = fc.sample(fc.tuple(fc.nat(4), fc.nat(3)), { seed: 5, numRuns: 15 });
  // A double has 52 bits to halve.
  for (const [from, to] of [...Array(60).fill([4, 1]), ...anyPlace]) {
    const rest = order.toSpliced(from, 1);
    await shop.at(order[from]).act("card.move", { column: "backlog", before: rest[to] });
    order = rest.toSpliced(to, 0, order[from]);
    expect(await ids()).toEqual(order);
  }
  await expect(shop.at(1).act("card.move", { column: "todo", before: 2 })).rejects.toThrow(
    "Card 2 is not in To do",
  );
  expect(await ids()).toEqual(order);
});

test("a column counts all that match, and gives only its first cards", async () => {
  const { column, ids } = await backlogOf(["Take 10% off", "Take 100 off", "Ship FREE", "free_form notes"]);
  expect(await column("backlog", { limits: { backlog: 1 } })).toMatchObject({ total: 4, cards: [{ id: 1 }] });
  expect(await ids({ search: "10%" })).toEqual([1]);
  expect(await ids({ search: " free  ship " })).toEqual([3]);
  expect(await ids({ search: "_" })).toEqual([4]);
  expect(await ids({ search: "#2" })).toEqual([2]);
});

test("a card starts only when neither its project nor the installation is paused, and says who holds it", async () => {
  const [shop, other] = [await factory.project(), await factory.project()];
  await factory.act("pickup.pause", { project: shop.name, note: "Stocktaking" });
  const card = await shop.card();
  const running = await other.card();
  await running.waitsOn("merge");
  expect(await card.show()).toMatchObject({ job: null, blocked: "admin has paused pickup: Stocktaking" });

  await factory.act("pickup.pause");
  await factory.act("pickup.pause");
  expect(await factory.act("pickup.resume", { project: shop.name })).toMatchObject([{ project: null }]);
  await running.answer("merge");
  await running.ends("done");
  expect(await card.show()).toMatchObject({
    job: null,
    blocked: "admin has paused pickup for all projects.",
  });

  expect(await factory.act("pickup.resume")).toEqual([]);
  await card.waitsOn("merge");
});

test("insights tell merges by policy from approved ones and from those that needed help", async () => {
  const shop = await factory.project({
    manifest: { merge_policy: "auto" },
    agent: { implement: 'echo hello >"file-$N"', adjust: "echo more >more.txt" },
  });
  const report = () => factory.act("insights", { project: shop.name, days: 2 });
  expect((await report()).total).toMatchObject({ merged: 0, unaidedShare: null, leadMedianSeconds: null });

  await (await shop.card("By policy")).ends("done");
  shop.setManifest({});
  const approved = await shop.card("Approved");
  await approved.waitsOn("merge");
  await approved.answer("merge");
  await approved.ends("done");

  const [adjusted, retried] = [await shop.card("Adjusted"), await shop.card("Started again")];
  await Promise.all([adjusted.waitsOn("merge"), retried.waitsOn("merge")]);
  await adjusted.answer("adjust", { note: "More" });
  await retried.answer("discard");
  await retried.ends("discarded");
  await retried.act("card.move", { column: "todo" });
  for (const card of [adjusted, retried]) {
    await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");
  }

  const { total, days, spend } = await report();
  expect(total).toMatchObject({ merged: 4, automatic: 1, approved: 1, helped: 2, unaidedShare: 0.5 });
  expect(total.leadP90Seconds).toBeGreaterThan(total.leadMedianSeconds);
  expect(days[0].merged + days[1].merged).toBe(4);
  expect(spend.at(-1)).toMatchObject({ project: shop.name, knownCostUsd: 0, complete: false });
  const { merges } = await factory.act("releases", { project: shop.name });
  expect(merges.map(({ title, person }) => `${person}: ${title}`)).toEqual([
    "admin: Started again",
    "admin: Adjusted",
    "admin: Approved",
  ]);
});
