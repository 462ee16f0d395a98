import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { addShop } from "../previews/shop.ts";
import { says } from "../support/agent.ts";
import { deployedProject, SHORT_MINUTES } from "../support/deployer.ts";
import { sharedFactory } from "../support/factory.ts";
import { cloneOf, statementOf, verified } from "../support/receipts.ts";
import { MANIFEST } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const factory = sharedFactory({ env: { BEEVERFORGE_POLL_SECONDS: "1" } });
const ofCard = (shop, card) => verified(factory, shop, { card: card.id });
const ofRelease = (shop, release) => verified(factory, shop, { release });
const seen = ({ environments }) => environments.map(({ name, result }) => `${name} ${result}`);

function pushTo(shop, branch, files) {
  const clone = cloneOf(factory, shop.repo, "--branch", branch);
  const commit = clone.commit(files, "By a person");
  clone.git("push", "--quiet");
  return commit;
}

async function released(shop) {
  const card = await shop.card();
  const { head } = await card.waitsOn("promote");
  await card.answer("approve");
  await card.ends("done");
  return { ...card, head };
}

describe.concurrent("the receipt of a merge", () => {
  test("has the ticket's and the manifest's hash, the gates, the review and the approval, and nobody's words", async () => {
    const review = {
      verdict: "approve",
      summary: "Walrus summary",
      criteria: [{ passed: true, reason: "Walrus reason" }],
      findings: [{ file: "walrus.txt", severity: "minor", text: "Walrus finding" }],
    };
    const validate = { test: "echo walrus output", lint: { command: "echo walrus; false", advisory: true } };
    const shop = await factory.project({
      manifest: { validate, review_mode: "advisory" },
      agent: {
        implement: `touch walrus.txt; ${says({ summary: "Walrus", caveats: ["Walrus caveat"] })}`,
        adjust: "touch more",
        review: says(review),
      },
    });
    const [base, body] = [shop.repo.tip(), "Walrus body\n\n## Acceptance criteria\n- Walrus criterion"];
    const card = await shop.card("Feed the walrus", body);
    await card.waitsOn("merge");
    await expect(card.act("receipt")).rejects.toThrow("has not been merged");
    await card.answer("adjust", { note: "Walrus note" });
    const { head } = await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");

    // Nobody has asked for it yet.
    const [{ envelope: stored }] = await eventually(async () => {
      const rows = await factory.sql`select envelope from receipts where project = ${shop.name} and final`;
      return rows.length > 0 && rows;
    });
    const { merge, story, envelope } = await ofCard(shop, card);
    expect(envelope).toEqual(stored);
    expect(statementOf(envelope)).toMatchObject({
      _type: "https://in-toto.io/Statement/v1",
      subject: [{ digest: { gitCommit: shop.repo.tip() } }],
    });
    expect(merge).toMatchObject({
      ticketSha256: sha256(`Feed the walrus\n${body}`),
      mergedBy: "factory",
      approvedBy: "admin",
      changedByPerson: false,
      git: {
        gated: { commit: head, base, tree: shop.repo.git("rev-parse", "main^{tree}") },
        manifest: { commit: base, sha256: sha256(shop.repo.onDisk(MANIFEST)) },
        commits: shop.repo.git("rev-list", "--topo-order", `${base}..main`).split("\n"),
      },
      gates: [
        { name: "test", commit: head, blocking: true, result: "passed" },
        { name: "lint", commit: head, blocking: false, result: "failed" },
      ],
      review: { commit: head, verdict: "approve", criteria: { passed: 1 }, findings: { minor: 1 } },
      passes: ["implement", "review", "adjust", "review"].map((role) => ({ role, agent: "command" })),
      cost: { usd: null },
      answers: [{ option: "adjust" }, { person: "admin", option: "merge", commit: head, sealed: true }],
    });
    expect(JSON.stringify(statementOf(envelope))).not.toMatch(/walrus/i);
    expect(JSON.stringify(statementOf(envelope))).not.toContain(factory.dir);
    for (const words of ["Its cost is unknown", "advisory gate lint FAILED", "admin approved the merge"])
      expect(story).toContain(words);
  });

  test.for(["merge", "squash", "rebase"])(
    "by the method %s tells the card's commits from a person's on the base and on the branch",
    async (mergeMethod) => {
      const shop = await deployedProject(factory, 2, { merge_policy: "human" });
      await factory.act("project.set", { name: shop.name, mergeMethod });
      const card = await shop.card();
      const { branch } = await card.waitsOn("merge");
      const pushed = pushTo(shop, branch, { pushed: "" });
      const forged = shop.repo.commit({ forged: "" }, `Forged\n\nBeeverForge-Card: ${card.id}`);
      await card.answer("merge");
      await card.waitsOn("merge");
      await card.answer("merge");
      await card.waitsOn("promote");
      await card.answer("approve");
      await card.ends("done");

      const { added, merges, story } = await ofRelease(shop, "v1.0.1");
      expect(merges).toMatchObject([{ changedByPerson: true, git: { pushed: [pushed] } }]);
      const byPerson = shop.repo.git("rev-list", "--author=Tester", "v1.0.0..v1.0.1").split("\n");
      expect(byPerson).toContain(forged);
      expect(byPerson).toHaveLength(mergeMethod === "squash" ? 1 : 2);
      expect(added.withoutCard.toSorted()).toEqual(byPerson.toSorted());
      expect(story).toContain("A PERSON pushed to its branch");
      expect(story).toContain("is the very tree of");
    },
  );

  test("by hand says that another tree landed than was gated, and gives the gates that ran on it", async () => {
    const shop = await factory.project();
    const card = await shop.card();
    const { branch, head } = await card.waitsOn("merge");
    shop.repo.git("merge", "--squash", branch);
    const landed = shop.repo.commit({ smuggled: "" });
    await card.answer("merge");
    await card.ends("done");
    const { merge, story } = await ofCard(shop, card);
    expect(merge).toMatchObject({
      mergedBy: "person",
      git: { commits: [] },
      gates: [
        { commit: head, afterMerge: false },
        { commit: landed, afterMerge: true, result: "passed" },
      ],
    });
    expect(story).toMatch(/merged BY HAND.*\n.*is NOT the tree of/);
  });

  test("by hand names what the person added to the branch at the last moment", async () => {
    const shop = await factory.project();
    const card = await shop.card();
    const { branch, head } = await card.waitsOn("merge");
    const pushed = pushTo(shop, branch, { pushed: "" });
    shop.repo.git("merge", "--no-ff", "--message", "By hand", branch);
    await card.answer("merge");
    expect((await ofCard(shop, card)).merge).toMatchObject({
      mergedBy: "person",
      unmetConditions: null,
      git: { commits: [head], pushed: [pushed] },
    });
  });

  test("that was never issued is refused once the repository has lost its commit", async () => {
    const shop = await factory.project({ manifest: { merge_policy: "auto" } });
    const before = cloneOf(factory, shop.repo, "--bare");
    const card = await shop.card();
    await card.ends("done");
    const pending = () =>
      factory.sql`select from work where kind = 'issue_receipt' and project = ${shop.name}`;
    await eventually(async () => (await pending()).length === 0);
    await factory.act("project.set", { name: shop.name, repo: before.path });
    expect((await card.act("receipt")).signatures).toHaveLength(1);
    await factory.sql`delete from receipts where project = ${shop.name}`;
    await expect(card.act("receipt")).rejects.toThrow("The repository no longer has commit");
  });

  test("names a flaky gate, and the side branch that it landed on", async () => {
    const test = `test ! -e hello.txt || ! mkdir '${factory.dir}/failed-once'`;
    const shop = await deployedProject(factory, 2, { validate: { test } }, { implement: "touch hello.txt" });
    shop.repo.git("branch", "release/1.x");
    const card = await shop.card("Fix", "---\nbase_branch: release/1.x\n---\n");
    await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");
    const { merge, environments } = await ofCard(shop, card);
    expect(merge).toMatchObject({
      branch: "release/1.x",
      sideBranch: true,
      gates: [{ result: "passed", flaky: true }],
    });
    expect(environments).toEqual([]);
  });

  test.for([
    ["node server.cjs", "started"],
    ["echo walrus; exit 3", "failed"],
  ])("says whether the preview %s has started", async ([command, result]) => {
    const shop = await addShop(factory, { preview: { command } });
    const card = await shop.card();
    const { head } = await card.waitsOn("merge");
    await card.answer("merge");
    const { merge } = await ofCard(shop, card);
    expect(merge.preview).toMatchObject({ commit: head, result });
    expect(JSON.stringify(merge)).not.toContain("walrus");
  });

  test("counts the passes of the job whose work it started from, and sets a discarded job apart", async () => {
    const shop = await factory.project({ agent: { implement: "touch change-$N" } });
    const card = await shop.card();
    const discarded = await card.waitsOn("merge");
    await card.answer("discard");
    await card.ends("discarded");
    await card.act("card.move", { column: "todo" });
    const next = (last) =>
      eventually(async () => (await card.show()).job?.id !== last.id).then(() => card.waitsOn("merge"));
    const stopped = await next(discarded);
    await card.act("card.stop");
    await eventually(async () => (await card.show()).job.outcome);
    const pushed = pushTo(shop, stopped.branch, { pushed: "" });
    await card.act("card.restart");
    await next(stopped);
    await card.answer("merge");
    await card.ends("done");
    const { merge } = await ofCard(shop, card);
    expect(merge.passes[0].job).toBe(stopped.id);
    expect(merge).toMatchObject({ otherJobs: [{ job: discarded.id }], git: { pushed: [pushed] } });
    expect(merge.git.commits).not.toContain(pushed);
    expect(merge.git.commits).toContain(stopped.head);
    await expect(card.act("receipt", { job: discarded.id })).rejects.toThrow("no job");
  });
});

describe.concurrent("the receipt of a release", () => {
  test("is there at once, has each card that it ships, and gains what production showed", async () => {
    const shop = await deployedProject(factory);
    const old = shop.repo.tip();
    shop.deployer.runs.prod = () => old;
    const first = await shop.card();
    await first.waitsOn("promote");
    const hotfix = shop.repo.commit({ hotfix: "" }, "Hotfix \x1b[2J\u202eby hand");
    const second = await shop.card();
    const { head } = await second.waitsOn("promote");
    expect(seen(await ofCard(shop, second))).toEqual(["staging running", "prod not_seen"]);
    await second.answer("approve");

    const early = await ofRelease(shop, "v1.0.1");
    expect(early).toMatchObject({
      final: false,
      release: { tag: "v1.0.1", commit: head, approvedBy: "admin", rollback: false, card: second.id },
      previous: { tag: "v1.0.0", commit: old, byFactory: false },
      added: { cards: [{ card: first.id }, { card: second.id }], withoutCard: [hotfix] },
      merges: [{ approvedBy: null, unmetConditions: [] }, { card: second.id }],
    });
    expect(seen(early)).toEqual(["staging running", "prod not_seen"]);
    expect(early.story).toContain(
      `No card made 1 commit:\n    ${hotfix.slice(0, 10)} "Hotfix \\u001b[2J‹U+202E›by hand"`,
    );
    expect((await ofRelease(shop, "v1.0.1")).envelope).toEqual(early.envelope);

    shop.deployer.follow(shop.repo);
    await second.ends("done");
    const late = await ofRelease(shop, "v1.0.1");
    expect(late).toMatchObject({ final: true, firstIssuedAt: early.issuedAt });
    expect(seen(late)).toEqual(["staging running", "prod running"]);
    await expect(ofRelease(shop, "v1.0.0")).rejects.toThrow("A tag that a person made has no receipt");
  });

  test("covers all history if it is the first, and later what a person's tag has shipped in between", async () => {
    const shop = await deployedProject(factory);
    shop.repo.git("tag", "--delete", "v1.0.0");
    const root = shop.repo.tip();
    await released(shop);
    const hidden = shop.repo.commit({ hidden: "" }, "Behind a tag");
    shop.repo.git("tag", "v0.1.1");
    const card = await released(shop);

    // As for a release of an earlier version, its receipt is first written after a tag that it never followed.
    shop.repo.git("tag", "v0.0.9", hidden);
    await factory.act("environments", { project: shop.name });
    await factory.sql`delete from receipts where project = ${shop.name}`;
    expect(await ofRelease(shop, "v0.1.0")).toMatchObject({ previous: null, added: { withoutCard: [root] } });
    expect(await ofRelease(shop, "v0.1.2")).toMatchObject({
      previous: { tag: "v0.1.1", byFactory: false },
      added: { cards: [{ card: card.id }], withoutCard: [] },
      shippedByHand: { since: { tag: "v0.1.0" }, withoutCard: [hidden] },
      story: expect.stringContaining('"Behind a tag"'),
    });
  });

  test("that a job rolled back says so, and the rollback's says what it took out", async () => {
    const shop = await deployedProject(factory, SHORT_MINUTES);
    const old = shop.repo.tip();
    shop.deployer.runs.prod = () => old;
    const card = await shop.card();
    await card.waitsOn("promote");
    await card.answer("approve");
    await card.waitsOn("deploy");
    await card.answer("rollback");
    await card.ends("discarded");
    for (const receipt of [await ofRelease(shop, "v1.0.1"), await ofCard(shop, card)])
      expect(seen(receipt)).toEqual(["staging running", "prod not_reached"]);
    expect(await ofRelease(shop, "v1.0.2")).toMatchObject({
      release: { commit: old, rollback: true, approvedBy: "admin" },
      previous: { tag: "v1.0.1", byFactory: true },
      added: { cards: [], withoutCard: [] },
      removed: { cards: [{ card: card.id }], withoutCard: [] },
      environments: [{ name: "prod", commit: old, result: "running" }],
    });
  });

  test("is issued for a project's rollback too, and the next has the card again with its revert", async () => {
    const shop = await deployedProject(factory);
    const card = await released(shop);
    await factory.act("release.rollback", { project: shop.name });
    const rollback = await eventually(async () => {
      const receipt = await ofRelease(shop, "v1.0.2");
      return receipt.final && receipt;
    });
    expect(rollback).toMatchObject({
      release: { rollback: true, card: null, approvedBy: "admin" },
      removed: { cards: [{ card: card.id }] },
      environments: [{ name: "prod", result: "running" }],
    });

    const revert = shop.at((await card.act("card.revert")).id);
    await revert.waitsOn("promote");
    await revert.answer("approve");
    await revert.ends("done");
    expect(await ofRelease(shop, "v1.0.3")).toMatchObject({
      added: { cards: [{ card: card.id }, { card: revert.id }], withoutCard: [] },
      merges: [{}, { reverts: { card: card.id, commit: card.head }, passes: [], cost: { usd: 0 } }],
    });
    const { releases, more } = await factory.act("receipts", { project: shop.name, limit: 2 });
    expect([releases.map(({ tag, rollback }) => [tag, rollback]), more]).toEqual([
      [
        ["v1.0.3", false],
        ["v1.0.2", true],
      ],
      true,
    ]);
  });
});
