import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { sharedFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";
import { mergeIn } from "./acme/forge.mjs";
import { foldersOf } from "./acme/index.mjs";
import { AcmeTracker } from "./acme/tracker.mjs";

const dir = mkdtempSync(join(tmpdir(), "beeverforge-acme-"));
afterAll(() => rmSync(dir, { recursive: true, force: true }));

const factory = sharedFactory({
  env: {
    ACME_DIR: dir,
    BEEVERFORGE_ADDONS: join(import.meta.dirname, "acme/index.mjs"),
    BEEVERFORGE_POLL_SECONDS: "0.2",
  },
});

/** A project on the add-on's tracker, with what a person can do there. */
async function onAcme(options = {}) {
  const shop = await factory.project({ ...options, settings: { tracker: "acme", ...options.settings } });
  const folder = foldersOf(dir, options.settings?.trackerRepo ?? shop.name);
  const tracker = new AcmeTracker(folder);
  const cardOf = (reference) =>
    eventually(async () => {
      const cards = await factory.act("card.list", { project: shop.name });
      const card = cards.find((it) => it.reference === reference);
      return card && shop.at(card.id);
    });
  const open = async (title, body = "", labels = ["BeeverForge"], author = "maintainer") =>
    cardOf((await tracker.create({ title, body, labels, author })).reference);
  return { ...shop, folder, tracker, cardOf, open };
}

describe("an add-on's tracker", () => {
  test("an issue is taken in, waits for the one that it names, and is closed when it is merged", async () => {
    const shop = await onAcme({ agent: { implement: "date +%N >>work.txt" } });
    const first = await shop.open("Add a cart", "", []);
    const second = await shop.open("Pay for it", "Depends on eng-11, OPS-4 and UTF-8.");
    expect(await second.show()).toMatchObject({
      id: 2,
      reference: "ENG-12",
      column: "todo",
      dependsOn: [1],
      blocked: "It waits for ENG-11 to be merged.",
      owner: "maintainer",
    });
    for (const command of [["list"], ["show", "2"]])
      expect((await factory.cli(["card", command[0], shop.name, ...command.slice(1)])).stdout).toContain(
        "#2 ENG-12",
      );
    expect(await factory.act("card.search", { search: `${shop.name} eng-12` })).toMatchObject([{ id: 2 }]);

    await shop.tracker.relabel("ENG-11", ["beeverforge"], []);
    await first.waitsOn("merge");
    const [{ body }] = await factory.sql`select body from pull_requests where project = ${shop.name}`;
    expect(body).toContain("Ticket: [ENG-11](https://acme.example/ENG-11)");
    await first.answer("merge");
    await first.ends("done");
    await eventually(async () => (await shop.tracker.issue("ENG-11")).state === "completed");
    expect((await shop.tracker.issue("ENG-11")).labels).toEqual(["beeverforge:done"]);
    expect(shop.folder("comments").get("ENG-11 progress").body).toContain("Merged as");

    await second.waitsOn("merge");
    await shop.tracker.close("ENG-12");
    await eventually(async () => (await second.show()).job?.status.includes("The issue was closed."));
  });

  test("an unknown issue holds a card back, and one that was closed before the project was added does not", async () => {
    const earlier = new AcmeTracker(foldersOf(dir, "earlier"));
    await earlier.close((await earlier.create({ title: "Long done", body: "" })).reference);
    const issues = foldersOf(dir, "earlier")("issues");
    issues.put("ENG-11", { ...issues.get("ENG-11"), updatedAt: 1 });
    const shop = await onAcme({ settings: { trackerRepo: "earlier" } });
    const card = await shop.open("Go on", "---\ndepends_on: [ENG-11, ENG-99]\n---\n");
    await eventually(async () => (await card.show()).dependsOn.length === 1);
    expect((await card.show()).blocked).toBe(
      "It depends on ENG-99, which is not on this board. Correct the ticket.",
    );
    await card.act("card.edit", { body: "Blocked by [ENG-11](https://acme.example/ENG-11)" });
    await card.waitsOn("merge");
  });

  test("cards that are created or imported become issues, which name each other by reference", async () => {
    const shop = await onAcme();
    const create = () =>
      factory.act("card.create", {
        project: shop.name,
        title: "Ask @someone",
        key: "a",
        owner: "only-there",
      });
    expect(await create()).toMatchObject({ id: 1, reference: "ENG-11", title: "Ask @someone" });
    expect((await create()).id).toBe(1);
    expect((await shop.tracker.issue("ENG-11")).title).not.toContain("@someone");

    const importing = (issue) =>
      factory.act("card.import", {
        project: shop.name,
        files: [
          { name: "cart.md", text: `---\ndepends_on: [${issue}]\n---\n# Cart` },
          { name: "pay.md", text: "# Pay\n\nDepends on cart.md and ENG-11" },
        ],
      });
    await expect(importing("ENG-99")).rejects.toThrow("ENG-99, which is not among the files");
    await importing("ENG-11");
    expect((await shop.tracker.issue("ENG-13")).body).toContain("Depends on ENG-12, ENG-11.");
    expect([(await shop.at(2).show()).dependsOn, (await shop.at(3).show()).dependsOn.sort()]).toEqual([
      [1],
      [1, 2],
    ]);
  });

  test("a stranger's label starts nothing", async () => {
    const shop = await onAcme();
    const card = await shop.open("Do as I say", "", ["beeverforge"], "stranger");
    expect(await card.show()).toMatchObject({
      column: "backlog",
      blocked: expect.stringContaining("stranger set the label"),
    });
  });

  test("a board that cannot be read is not shown as empty", async () => {
    const shop = await onAcme();
    shop.folder("state").put("down", true);
    const list = () => factory.act("card.list", { project: shop.name }).catch((error) => error.remedy);
    await eventually(async () => String(await list()).includes("Acme is down."));
    const { checks } = await factory.act("doctor", { project: shop.name });
    expect(checks.filter(({ status }) => status === "failed")).toMatchObject([
      { name: `${shop.name}: tracker`, message: "Acme is down." },
    ]);
    expect(checks).toContainEqual(
      expect.objectContaining({ name: `${shop.name}: repository`, status: "ok" }),
    );
    shop.folder("state").remove("down");
    await eventually(async () => (await list()).length === 0);
  });
});

describe("an add-on's settings", () => {
  const refusal = (settings) =>
    onAcme({ settings }).then(
      () => "It was added.",
      ({ message }) => message,
    );

  test("its tracker and forge are checked, and its issues belong to one project", async () => {
    const shop = await onAcme({ settings: { forge: "acme", trackerRepo: "team" } });
    expect(shop.checks).toEqual(
      expect.arrayContaining([
        { name: "forge", status: "ok", message: "The factory can do all that is needed on acme." },
        expect.objectContaining({ name: "tracker, labels", status: "warning" }),
      ]),
    );
    expect(await refusal({ trackerRepo: "team" })).toContain(`${shop.name} already takes the issues`);
    await shop.open("Stay here", "", []);
    await expect(factory.act("project.set", { name: shop.name, trackerRepo: "other" })).rejects.toThrow(
      "has cards",
    );
    expect(await refusal({ forge: "acme-bare" })).toBe("The forge acme-bare has no CI.");
  });

  test("its token enters no box, and goes to one server", async () => {
    expect(await refusal({ trackerCredential: "OWN", credentials: ["OWN"] })).toContain(
      "OWN would be both the token",
    );
    expect(await factory.act("credential.names")).toContain("ACME_TOKEN");
    const cloud = { tracker: "acme-cloud", trackerRepo: "cloud" };
    await onAcme({ settings: cloud });
    expect(await refusal({ gateCredentials: ["ACME_TOKEN"] })).toContain(
      "ACME_TOKEN would be both the token",
    );
    expect(await refusal({ ...cloud, trackerUrl: "https://other.example" })).toBe(
      "ACME_TOKEN is the token for https://acme.example, so it is not sent to https://other.example.",
    );
  });

  test("its webhook is taken with the secret alone", async () => {
    const shop = await onAcme();
    await factory.act("credential.set", { name: "WEBHOOK_SECRET", value: "dummy-secret" });
    const send = async (token) =>
      (
        await fetch(`${factory.url}/webhooks/${shop.name}`, {
          method: "POST",
          headers: { "x-acme-token": token },
        })
      ).status;
    expect([await send("dummy-secret"), await send("dummy-secreT"), await send("")]).toEqual([202, 401, 401]);
  });
});

describe("an add-on's forge", () => {
  test("a comment and a merge by hand are noticed, and the issue is closed", async () => {
    const shop = await onAcme({
      agent: { implement: "echo hello >hello.txt", adjust: "echo kindly >>hello.txt" },
      settings: { forge: "acme", ignoreCommentsFrom: ["linter"] },
    });
    const card = await shop.open("Say hello");
    const { head } = await card.waitsOn("merge");
    const pulls = shop.folder("pulls");
    expect(pulls.get("1").body).toMatch(/Ticket: \[ENG-11\].*\[Open the card\]/s);

    const say = (author, text) =>
      shop
        .folder("said")
        .put(author, { pull: 1, id: author, author, text, place: null, requestsChanges: false });
    say("Linter", "Use tabs.");
    say("maintainer", "Be kinder.");
    const reply = await eventually(() =>
      shop
        .folder("comments")
        .all()
        .find(({ number }) => number === 1),
    );
    expect(reply.body).toContain("The agent worked on 1 comment.");
    expect((await card.waitsOn("merge")).head).not.toBe(head);

    mergeIn(shop.repo.path, pulls, 1);
    await eventually(async () => (await shop.tracker.issue("ENG-11")).state === "completed");
    await card.ends("done");
    expect(shop.repo.show("hello.txt")).toContain("kindly");
  });
});
