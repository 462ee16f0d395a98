import fc from "fast-check";
import { expect, test } from "vitest";
import { sharedFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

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

test("a title edit and a body edit at once both stay, and of two edits of one part the second is refused", async () => {
  const { shop } = await backlogOf(["Old"]);
  const card = shop.at(1);
  const edit = (input) => card.act("card.edit", input);
  for (const versioned of [false, true, false, true]) {
    const { title, body, version } = await card.show();
    const edits = [{ title: `${title}!` }, { body: `${body}?` }];
    await Promise.all(edits.map((it) => edit({ ...it, ...(versioned && { version }) })));
    expect(await card.show()).toMatchObject(Object.assign(...edits));
  }
  const { version } = await card.show();
  const tries = await Promise.allSettled(["a", "b", "c"].map((body) => edit({ body, version })));
  expect(tries.map(({ reason }) => reason?.code).sort()).toEqual(["conflict", "conflict", undefined]);
  const body = "abc"[tries.findIndex(({ value }) => value)];
  expect((await edit({ body, version })).version).toBe((await card.show()).version);
  await expect(edit({ title: "Mine", body: "????", version })).rejects.toThrow("The body of card 1 changed");
  expect(await card.show()).toMatchObject({ title: "Old!!!!", body });
});

test("twenty calls with one key all get one card, and a retry with other text is told so", async () => {
  const { shop, ids } = await backlogOf([]);
  await factory.act("pickup.pause", { project: shop.name });
  const input = { project: shop.name, title: "Once", key: "k" };
  const made = await Promise.all(Array.from({ length: 20 }, () => factory.act("card.create", input)));
  expect(made).toMatchObject(Array(20).fill({ id: 1, differs: false }));
  expect(await factory.act("card.create", { ...input, body: "More" })).toMatchObject({
    id: 1,
    differs: true,
  });
  const request = () => factory.act("event.send", { name: "card.requested", data: { ...input, key: "e" } });
  expect(await Promise.all([request(), request()])).toMatchObject([{ card: 2 }, { card: 2 }]);
  expect(await ids()).toEqual([1]);
  expect((await shop.at(2).show()).owner).toBe("admin");
});

test("a card belongs to who filed it, until it is given to another", async () => {
  const { shop } = await backlogOf(["a"]);
  await factory.act("person.set", { login: "operator", role: "operator" });
  const assign = async (owner) => (await shop.at(1).act("card.assign", { owner })).owner;
  expect((await shop.at(1).show()).owner).toBe("admin");
  await expect(assign("nobody")).rejects.toThrow("Nobody has the login nobody");
  expect([await assign("@Operator"), await assign(null)]).toEqual(["operator", null]);
});

test("several cards move together in the order given, or none does", async () => {
  const { shop, ids, column } = await backlogOf(["a", "b", "c", "d", "e"]);
  const move = (cards, place) =>
    factory.act("cards.move", { project: shop.name, cards, column: "backlog", ...place });
  await move([4, 2], { top: true });
  expect(await ids()).toEqual([4, 2, 1, 3, 5]);
  await move([5, 4], { before: 3 });
  expect(await ids()).toEqual([2, 1, 5, 4, 3]);
  await move([1, 2]);
  await expect(move([5, 9], { column: "todo" })).rejects.toThrow("No card was changed, because of #9");
  expect(await ids()).toEqual([5, 4, 3, 1, 2]);
  const ends = await column("backlog", { limits: { backlog: 1 }, ends: { backlog: 2 } });
  expect(ends).toMatchObject({ total: 5, cards: [{ id: 5 }], last: [{ id: 1 }, { id: 2 }] });
});

test("an archived card leaves the board and the queue, holds others back openly, and returns to Backlog", async () => {
  const { shop, ids, column } = await backlogOf(["Floor"]);
  const project = shop.name;
  const walls = await shop.card("Walls", "Depends on #1");
  const roof = await shop.card("Roof", "Depends on #2");
  await walls.act("card.archive");
  expect([await ids(), (await column("todo")).total, await ids({ archived: true })]).toEqual([[1], 1, [2]]);
  expect(await factory.act("card.list", { project })).toHaveLength(2);
  expect(await factory.act("card.list", { project, archived: true })).toMatchObject([{ id: 2 }]);
  expect(await factory.act("card.search", { search: `${project} walls` })).toMatchObject([
    { id: 2, archived: true },
  ]);
  expect((await roof.show()).blocked).toContain("#2, which is archived");
  await expect(walls.act("card.move", { column: "todo" })).rejects.toThrow("Card 2 is archived");
  expect(await walls.act("card.restore")).toMatchObject({ column: "backlog", archived: false });
});

test("a running job keeps its card from being archived, and is not stopped in another's name", async () => {
  const { shop, ids } = await backlogOf(["Idle"]);
  const card = await shop.card();
  const { id } = await card.waitsOn("merge");
  await expect(factory.act("cards.archive", { project: shop.name, cards: [1, 2] })).rejects.toMatchObject({
    remedy: expect.stringContaining(`card stop ${shop.name} 2`),
  });
  expect(await ids()).toEqual([1]);
  await expect(card.act("card.stop", { job: "earlier" })).rejects.toThrow("Nothing was stopped");
  expect((await card.show()).job.wait.cause).toBe("merge");
  await card.act("card.stop", { job: id });
  await card.ends("stopped");
});

test("a card does not start on a dependency that was reverted", async () => {
  const shop = await factory.project({ manifest: { merge_policy: "auto" } });
  const first = await shop.card();
  await first.ends("done");
  const revert = shop.at((await first.act("card.revert")).id);
  await revert.ends("done");
  await eventually(async () => (await first.show()).delivery.state === "reverted");
  const second = await shop.card("Build on it", "Depends on #1");
  expect(await second.show()).toMatchObject({
    job: null,
    blocked: expect.stringContaining("#1, which is reverted."),
  });
});

test("a card is found by its project and its number, however those are typed", async () => {
  const { shop } = await backlogOf(["Free shipping", "Ship 1 box"]);
  const { name } = shop;
  await backlogOf(["Free shipping"]);
  for (const search of [`${name} #1`, `${name} 1`, `${name}#1`, `${name} / #1`, `${name.toUpperCase()} free`])
    expect((await factory.act("card.search", { search }))[0], search).toMatchObject({ project: name, id: 1 });
});

test("a folder is imported whole or not at all, and once however often it is sent", async () => {
  const { shop, ids, column } = await backlogOf(["Floor"]);
  await factory.act("pickup.pause", { project: shop.name });
  const files = [
    { name: "roof.md", text: "# Roof\n\nDepends on walls.md and #1" },
    { name: "walls.md", text: "# Walls" },
  ];
  const send = (more = [], action = "card.import", rest = { todo: true }) =>
    factory.act(action, { project: shop.name, files: [...files, ...more], ...rest });
  await expect(send([{ name: "z.md", text: "Depends on #2" }])).rejects.toThrow("z.md: It depends on #2");
  expect(await send([], "card.preview-import", {})).toMatchObject([{ card: null }, { card: null }]);
  expect(await factory.act("card.list", { project: shop.name })).toHaveLength(1);

  await Promise.all([send(), send(), send()]);
  expect((await column("todo")).cards).toMatchObject([
    { id: 2, title: "Walls", owner: "admin" },
    { id: 3, title: "Roof", dependsOn: [2, 1] },
  ]);
  await shop.at(2).act("card.edit", { body: "Thicker" });
  const again = await send([{ name: "z.md", text: "Depends on roof" }], "card.import", {});
  expect(again.map(({ state }) => state)).toEqual(["differs", "exists", "new"]);
  expect([await ids(), (await shop.at(4).show()).dependsOn]).toEqual([[1, 4], [3]]);
});
