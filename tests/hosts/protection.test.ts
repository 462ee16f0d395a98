import { expect, test } from "vitest";
import { onBothHosts, onHost } from "../support/hosts.ts";
import { MANIFEST } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

const auto = { merge_policy: "auto" };
const done = (card) => eventually(async () => (await card.show()).job?.outcome === "done");

/** A project whose token is that of the repository's owner. */
async function asOwner(world, given) {
  await world.factory.act("credential.set", { name: "OWNERS", value: world.host.tokens.owner });
  return world.project({ manifest: auto, ...given, settings: { forgeCredential: "OWNERS" } });
}

onBothHosts("protection, with an admin's token", (world) => {
  test("a required review holds the merge until it is given", async () => {
    const shop = await asOwner(world);
    await shop.repo.protect({ approvals: 1 });
    const card = await shop.card();
    const job = await card.waitsOn("forge");
    expect([job.wait.message, shop.fetched().show("hello.txt")]).toEqual([
      expect.stringMatching(/approv/),
      null,
    ]);
    await shop.repo.review(job.pullRequest.number, { verdict: "approve" }, "member");
    await done(card);
    expect(shop.fetched().show("hello.txt")).toBe("hello");
  });

  test("a required check that is red holds it, even once a person has waived that", async () => {
    const shop = await asOwner(world);
    await shop.repo.protect({ checks: ["ci"] });
    const card = await shop.card();
    await shop.repo.status((await shop.watching(card)).head, "ci", "failure");
    await card.waitsOn("ci");
    await card.answer("merge");
    await card.waitsOn("forge");
    expect(shop.fetched().show("hello.txt")).toBeNull();
  });

  test("the manifest's pull request needs the required review too", async () => {
    const { name, repo, fetched } = await asOwner(world, { files: { Makefile: "test:\n" } });
    await repo.protect({ approvals: 1 });
    const { committed, draft } = await world.factory.act("project.init", { name });
    const proposal = { name, manifest: draft.text, commit: true, replaces: committed.id };
    await expect(world.factory.act("project.propose", proposal)).rejects.toThrow("did not allow the merge");
    expect(fetched().onDisk(MANIFEST)).toBe(committed.text);
  });

  test("a pull request that now aims at another branch is merged only once it aims at its own again", async () => {
    const shop = await asOwner(world, { manifest: {} });
    shop.repo.clone.git("push", "--quiet", "origin", "main:stable");
    const card = await shop.card();
    const { number } = (await card.waitsOn("merge")).pullRequest;
    await shop.repo.retarget(number, "stable");
    await card.answer("merge");
    expect((await card.waitsOn("forge")).wait.message).toContain("now aims at stable");
    await shop.repo.retarget(number, "main");
    await card.answer("resume");
    await done(card);
    const clone = shop.fetched();
    expect([clone.show("hello.txt"), clone.show("hello.txt", "origin/stable")]).toEqual(["hello", null]);
  });
});

onHost("gitea", "a pull request that Gitea is still checking", (world) => {
  test("is not merged into a base that it got meanwhile", async () => {
    const shop = await asOwner(world);
    shop.repo.clone.git("push", "--quiet", "origin", "main:stable");
    world.proxy.spoil(new RegExp(`${shop.name}/pulls/2/merge$`), async () => {
      await shop.repo.retarget(2, "stable");
      const body = JSON.stringify({ message: "Please try again later" });
      return { status: 405, headers: { "content-type": "application/json" }, body };
    });
    expect((await (await shop.card()).waitsOn("forge")).wait.message).toContain("now aims at stable");
    expect(shop.fetched().show("hello.txt", "origin/stable")).toBeNull();
  });
});

onHost("github", "what GitHub would let an admin past", (world) => {
  const bypass = ["owner"];
  const review = { type: "pull_request", parameters: { required_approving_review_count: 1 } };
  const merges = ({ name }) => world.proxy.requests(new RegExp(`^PUT .*${name}/pulls/\\d+/merge$`));

  /** Has GitHub report this `mergeable_state` for the project's pull request. Gives the way to end that. */
  function reportState({ name, repo }, mergeable_state, times = Infinity) {
    const headers = { authorization: `token ${world.host.tokens.owner}` };
    const changed = async () => {
      const pull = await (
        await fetch(`${world.host.url}/api/v3/repos/${repo.slug}/pulls/2`, { headers })
      ).json();
      const body = JSON.stringify({ ...pull, mergeable_state });
      return { status: 200, headers: { "content-type": "application/json" }, body };
    };
    return world.proxy.spoil(new RegExp(`^GET .*${name}/pulls/2$`), changed, times);
  }

  test.for([
    ["classic protection", (repo) => repo.protect({ approvals: 1 })],
    ["a ruleset's review", (repo) => repo.rules([review], { bypass })],
    ["a ruleset that restricts updates", (repo) => repo.rules([{ type: "update" }], { bypass })],
  ])("under %s no merge is asked for, though the admin can make it by hand", async ([, protect]) => {
    const shop = await asOwner(world);
    await protect(shop.repo);
    const card = await shop.card();
    await card.waitsOn("forge");
    expect(merges(shop)).toEqual([]);
    await expect(shop.repo.mergePull(2, "merge", "member")).rejects.toThrow();
    await shop.repo.mergePull(2, "merge", "owner");
    await done(card);
  });

  test("with enforce_admins the fake refuses the admin as well", async () => {
    const shop = await asOwner(world);
    await shop.repo.protect({ approvals: 1, enforceAdmins: true });
    await (await shop.card()).waitsOn("forge");
    await expect(shop.repo.mergePull(2, "merge", "owner")).rejects.toThrow("approving review");
  });

  test("the queue of classic protection is joined, not passed", async () => {
    const shop = await asOwner(world);
    await shop.repo.protect({ queue: true });
    const card = await shop.card();
    await eventually(async () => (await card.show()).job?.status.includes("forge's own merge queue"));
    expect(merges(shop)).toEqual([]);
    await shop.repo.runQueue();
    await card.ends("done");
  });

  test.for([
    ["behind", "up to date"],
    ["draft", "is a draft"],
    ["a_later_state", "a_later_state"],
  ])("the state %s holds the merge, and the card says why", async ([state, words]) => {
    const shop = await asOwner(world);
    reportState(shop, state);
    expect((await (await shop.card()).waitsOn("forge")).wait.message).toContain(words);
    expect(merges(shop)).toEqual([]);
  });

  test("an unknown state is shown on the card and asked for again, and checks that are not required hold nothing", async () => {
    const shop = await asOwner(world);
    const end = reportState(shop, "unknown");
    const card = await shop.card();
    await eventually(async () => (await card.show()).job?.status.includes("has not worked out"));
    expect(merges(shop)).toEqual([]);
    reportState(shop, "unstable");
    end();
    await card.ends("done");
  });

  test("a ruleset on every branch keeps the job's branch from being made, and then from being deleted", async () => {
    const shop = await asOwner(world);
    const branches = () => shop.fetched().git("branch", "--remotes");
    await shop.repo.rules([{ type: "creation" }], { bypass, everyBranch: true });
    const card = await shop.card();
    expect((await card.waitsOn("forge")).wait.message).toContain('The rule "creation"');
    expect(branches()).not.toContain("beeverforge/");
    await shop.repo.rules([{ type: "deletion" }], { bypass, everyBranch: true });
    await card.answer("resume");
    const { branch } = await card.ends("done");
    expect(branches()).toContain(branch);
  });
});
