import { chmodSync, existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onBothEngines } from "../support/factory.ts";
import { repositoryAt } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

const auto = { merge_policy: "auto" };

function pushToBranch(repo, branch, files) {
  repo.git("switch", "--quiet", branch);
  const commit = repo.commit(files);
  repo.git("switch", "--quiet", "main");
  return commit;
}

onBothEngines("git", (factory) => {
  test.concurrent("a person's push voids the approval, and is gated and built on", async () => {
    const shop = await factory.project({ agent: { repair: "rm broken" } });
    const card = await shop.card();
    const { branch } = await card.waitsOn("merge");
    const fix = pushToBranch(shop.repo, branch, { "fix.txt": "mine\n", broken: "" });
    await card.answer("merge");
    const again = await card.waitsOn("merge");
    expect(shop.repo.merges()).toEqual([]);
    expect(shop.repo.tip(`${again.head}^`)).toBe(fix);
    await card.answer("merge");
    await card.ends("done");
    expect([shop.repo.show("fix.txt"), shop.repo.show("broken")]).toEqual(["mine", null]);
  });

  test.concurrent("a person's push during a pass is merged with the pass's work", async () => {
    const shop = await factory.project({ agent: { adjust: "hold adjusting; echo more >more.txt" } });
    const card = await shop.card();
    const { branch } = await card.waitsOn("merge");
    await card.answer("adjust", { note: "More" });
    await eventually(() => shop.agent.holding("adjusting"));
    pushToBranch(shop.repo, branch, { "fix.txt": "mine\n" });
    shop.agent.release("adjusting");
    await card.waitsOn("merge");
    expect([shop.repo.show("fix.txt", branch), shop.repo.show("more.txt", branch)]).toEqual(["mine", "more"]);
  });

  test.concurrent("what a person takes off the branch stays off, also while a pass runs", async () => {
    const shop = await factory.project({ agent: { adjust: "hold adjust$N; touch from-adjust-$N" } });
    const card = await shop.card();
    const { branch, head } = await card.waitsOn("merge");
    shop.agent.release("adjust1");
    await card.answer("adjust", { note: "One" });
    await card.waitsOn("merge");
    await card.answer("adjust", { note: "Two" });
    await eventually(() => shop.agent.holding("adjust2"));
    shop.repo.git("branch", "--force", branch, head);
    shop.agent.release("adjust2");
    await card.waitsOn("merge");
    expect([1, 2].map((n) => shop.repo.show(`from-adjust-${n}`, branch))).toEqual([null, ""]);
    expect(shop.repo.git("log", "--stat", branch)).not.toContain("from-adjust-1");

    shop.repo.git("branch", "--force", branch, head);
    await card.answer("merge");
    expect((await card.waitsOn("merge")).head).toBe(head);
  });

  test.concurrent("a branch that a person has checked out is not written to", async () => {
    const shop = await factory.project({
      files: { ".gitignore": "local.cfg\n" },
      agent: { adjust: "rm .gitignore; echo theirs >local.cfg" },
    });
    const card = await shop.card();
    shop.repo.git("switch", "--quiet", (await card.waitsOn("merge")).branch);
    shop.repo.write({ "local.cfg": "mine" });
    await card.answer("adjust", { note: "Add the settings" });
    expect((await card.waitsOn("forge")).wait.message).toContain("Check out another branch");
    expect(shop.repo.onDisk("local.cfg")).toBe("mine");
  });

  test.concurrent("a merge by hand counts as a squash too, before a discard, and keeps a later pass's work", async () => {
    const shop = await factory.project({
      agent: { implement: "touch change-$$", adjust: "hold adjusting; touch late" },
    });
    const cards = [await shop.card(), await shop.card(), await shop.card()];
    const jobs = await Promise.all(cards.map((card) => card.waitsOn("merge")));
    await cards[2].answer("adjust", { note: "More" });
    await eventually(() => shop.agent.holding("adjusting"));
    shop.repo.git("merge", "--quiet", "--squash", jobs[0].branch);
    shop.repo.commit({});
    for (const { branch } of jobs.slice(1)) shop.repo.git("merge", "--quiet", "--no-edit", branch);
    const tip = shop.repo.tip();
    shop.agent.release("adjusting");
    await cards[0].answer("merge");
    await cards[1].answer("discard");

    await cards[0].ends("done");
    expect(await cards[1].ends("discarded")).toMatchObject({
      merged: true,
      status: expect.stringContaining("merged by hand"),
    });
    expect((await cards[2].ends("done")).status).toContain("lacks the work of the last pass");
    expect((await cards[2].act("card.work")).commit).not.toBe(jobs[2].head);
    expect(shop.repo.tip()).toBe(tip);
  });

  test.concurrent("a squash by hand is found among other commits, and counts for one card only", async () => {
    const shop = await factory.project();
    const [card, twin] = [await shop.card(), await shop.card()];
    const [{ branch }] = await Promise.all([card.waitsOn("merge"), twin.waitsOn("merge")]);
    for (const name of ["a", "b"]) shop.repo.commit({ [name]: "" });
    shop.repo.git("merge", "--quiet", "--squash", branch);
    const squash = shop.repo.commit({});
    for (const name of ["c", "d", "e", "f"]) shop.repo.commit({ [name]: "" });
    await card.answer("merge");
    expect((await card.ends("done")).head).toBe(squash);
    await twin.answer("merge");
    expect((await twin.waitsOn("no_change")).merged).toBe(false);
  });

  test.concurrent("a conflict may be resolved by keeping a file that the base deleted", async () => {
    const shop = await factory.project({ files: { "hello.txt": "old\n" } });
    const card = await shop.card();
    await card.waitsOn("merge");
    shop.repo.git("rm", "--quiet", "hello.txt");
    const base = shop.repo.commit({});
    await card.answer("merge");
    const job = await card.waitsOn("merge");
    expect([job.base, shop.repo.show("hello.txt", job.branch)]).toEqual([base, "hello"]);
    expect(job.wait.message).toContain("binary or deleted file was left to the agent: hello.txt");
  });

  test.concurrent.for([
    ["--ff-only", "merge"],
    ["--squash", "merge"],
    ["--squash", "discard"],
  ])("a fix merged by hand with %s is part of the landing at a %s", async ([how, option]) => {
    const shop = await factory.project();
    const card = await shop.card();
    const { branch } = await card.waitsOn("merge");
    pushToBranch(shop.repo, branch, { "fix.txt": "" });
    shop.repo.git("merge", "--quiet", how, branch);
    if (how === "--squash") shop.repo.commit({});
    await card.answer(option);
    expect(await card.settled()).toMatchObject({ column: "done", job: { head: shop.repo.tip() } });
  });

  test.concurrent("a rewritten base does not get its old history back, and a rebase lets the job go on", async () => {
    const shop = await factory.project();
    const dropped = shop.repo.commit({ dropped: "" });
    const card = await shop.card();
    const { branch } = await card.waitsOn("merge");
    shop.repo.git("reset", "--quiet", "--hard", "HEAD^");
    shop.repo.git("commit", "--quiet", "--amend", "--message=Another start");
    pushToBranch(shop.repo, branch, { "fix.txt": "" });
    await card.answer("adjust", { note: "More" });
    const { message } = (await card.waitsOn("error")).wait;
    expect(message).toContain(`main was rewritten, and no longer has ${dropped.slice(0, 7)}`);
    shop.repo.git(
      ...message
        .match(/git (rebase .*)/)[1]
        .replace("origin/", "")
        .split(" "),
    );
    shop.repo.git("switch", "--quiet", "main");
    await card.answer("resume");
    await card.waitsOn("merge");
    expect([shop.repo.show("dropped", branch), shop.repo.show("fix.txt", branch)]).toEqual([null, ""]);
  });

  test.concurrent("an approval outlasts the factory's own clean merge of the base, after new gates", async () => {
    const shop = await factory.project();
    const card = await shop.card();
    await card.waitsOn("merge");
    shop.repo.commit({ "other.txt": "other\n" });
    await card.answer("merge");
    await card.ends("done");
    const steps = await card.steps();
    expect(steps.slice(steps.indexOf("admin: merge"))).toContain("gate: test");
    expect([shop.repo.show("other.txt"), shop.repo.show("hello.txt")]).toEqual(["other", "hello"]);
  });

  test.concurrent("of two changes that are red only together, the second does not land", async () => {
    const shop = await factory.project({
      manifest: { ...auto, repair_max_attempts: 0, validate: { test: "! test -e left -a -e right" } },
      agent: { implement: "side=$(sed -n 's/^# //p' $PROMPT); hold $side; touch $side" },
    });
    const cards = [await shop.card("left"), await shop.card("right")];
    await eventually(() => shop.agent.holding("left") && shop.agent.holding("right"));
    for (const side of ["left", "right"]) shop.agent.release(side);
    const settled = await Promise.all(cards.map((card) => card.settled()));
    expect(settled.map(({ job }) => job.outcome ?? job.wait.cause).sort()).toEqual(["done", "gates"]);
    expect(shop.repo.merges()).toHaveLength(1);
  });

  test.concurrent("a conflict gets one pass and then a person, and its resolution needs a new approval", async () => {
    const shop = await factory.project({
      agent: { conflict: "if [ $N = 1 ]; then touch lazy; else echo both >hello.txt; fi" },
    });
    const card = await shop.card();
    await card.waitsOn("merge");
    const theirs = shop.repo.commit({ "hello.txt": "hullo\n" });
    await card.answer("merge");
    expect((await card.waitsOn("conflict")).wait.message).toContain("hello.txt");
    await card.answer("resume", { note: "Keep both" });
    expect((await card.waitsOn("merge")).base).toBe(theirs);
    await card.answer("merge");
    await card.ends("done");
    expect([shop.repo.show("hello.txt"), shop.repo.show("lazy")]).toEqual(["both", null]);
    expect(shop.agent.launches()).toEqual(["implement", "conflict", "conflict"]);
  });

  test.concurrent("a policy that was tightened during the job holds at once", async () => {
    const shop = await factory.project({ manifest: auto, agent: { implement: "hold working; echo hi >hi" } });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("working"));
    shop.setManifest({ merge_policy: "human" });
    shop.agent.release("working");
    expect((await card.waitsOn("merge")).wait.message).toContain("merge_policy on main is now human");
  });

  test.concurrent("uncommitted work in the repository is never harmed", async () => {
    const shop = await factory.project({ manifest: auto, files: { "notes.txt": "old\n" } });
    shop.repo.write({ "notes.txt": "edited\n", "staged.txt": "staged\n", "hello.txt": "my own\n" });
    shop.repo.git("add", "staged.txt");
    const card = await shop.card();
    expect((await card.waitsOn("forge")).wait.message).toContain("hello.txt");
    expect(shop.repo.onDisk("hello.txt")).toBe("my own\n");
    rmSync(join(shop.repo.path, "hello.txt"));
    await card.answer("resume");
    await card.ends("done");
    expect(shop.repo.git("status", "--porcelain")).toBe("M notes.txt\nA  staged.txt");
    expect(shop.repo.onDisk("hello.txt")).toBe("hello\n");
  });

  test.concurrent("with another branch checked out, main is still the base and the checkout stays as it is", async () => {
    const shop = await factory.project({ manifest: auto });
    shop.repo.git("switch", "--quiet", "--create", "feature");
    const mine = shop.repo.commit({ "mine.txt": "" });
    await (await shop.card()).ends("done");
    expect([shop.repo.tip("HEAD"), shop.repo.onDisk("hello.txt")]).toEqual([mine, null]);
    expect([shop.repo.show("hello.txt"), shop.repo.show("mine.txt")]).toEqual(["hello", null]);
  });

  test.concurrent("a bare repository gets the merge on the base_branch of its manifest", async () => {
    const shop = await factory.project({ manifest: { ...auto, base_branch: "develop" } });
    shop.repo.git("branch", "develop");
    const bare = repositoryAt(`${shop.repo.path}.git`);
    shop.repo.git("clone", "--quiet", "--bare", ".", bare.path);
    await factory.act("project.set", { name: shop.name, repo: `file://${bare.path}` });
    await (await shop.card()).ends("done");
    expect([bare.show("hello.txt", "develop"), bare.show("hello.txt")]).toEqual(["hello", null]);
  });

  test.concurrent("hooks that a job writes never run outside its box", async () => {
    const ran = join(factory.dir, "a-hook-ran");
    const hook = `#!/bin/sh\ntouch ${ran}\n`;
    const names = "post-merge reference-transaction pre-receive post-receive post-commit pre-push";
    const shop = await factory.project({
      manifest: auto,
      files: { "hooks/post-merge": "#!/bin/sh\n" },
      agent: {
        implement: `mkdir -p .git/hooks; for name in ${names}; do printf '${hook}' | tee hooks/$name >.git/hooks/$name; done
          chmod +x hooks/* .git/hooks/*; git config core.fsmonitor 'touch ${ran}'`,
      },
    });
    chmodSync(join(shop.repo.path, "hooks/post-merge"), 0o755);
    shop.repo.commit({});
    shop.repo.git("config", "core.hooksPath", join(shop.repo.path, "hooks"));
    await (await shop.card()).ends("done");
    expect(shop.repo.onDisk("hooks/post-merge")).toBe(hook);
    expect(existsSync(ran)).toBe(false);
  });

  test.concurrent("a merge made by hand is not made again, and a tree that differs is gated", async () => {
    const shop = await factory.project();
    const card = await shop.card();
    const { branch } = await card.waitsOn("merge");
    shop.repo.commit({ broken: "" });
    shop.repo.git("merge", "--quiet", "--no-ff", "--message=By hand", branch);
    await card.answer("merge");
    expect((await card.waitsOn("base_red")).head).toBe(shop.repo.tip());
    await card.answer("skip");
    await card.ends("skipped");
    expect(shop.repo.merges()).toEqual(["By hand"]);
    expect((await card.show()).column).toBe("done");
  });

  test.concurrent("a job outlives the loss of the mirror and a repository that was away", async () => {
    const shop = await factory.project({ agent: { implement: "echo hello >hello.txt; touch broken" } });
    const card = await shop.card();
    await card.waitsOn("gates");
    rmSync(factory.cachesOf(shop.name).mirrors[0], { recursive: true });
    shop.setManifest({ ...auto, validate: { test: "true" } });
    renameSync(shop.repo.path, `${shop.repo.path}-away`);
    await card.answer("resume");
    expect((await card.waitsOn("error")).wait.message).toContain("does not appear to be a git repository");
    renameSync(`${shop.repo.path}-away`, shop.repo.path);
    await card.answer("resume");
    await card.ends("done");
    expect(shop.repo.show("hello.txt")).toBe("hello");
  });

  test.concurrent("two projects with the same card number share no box, branch or pull request", async () => {
    const shops = await Promise.all(
      ["a", "b"].map((it) =>
        factory.project({ agent: { implement: `hold both; pwd >$DIR/box; echo ${it} >it` } }),
      ),
    );
    const cards = await Promise.all(shops.map((shop) => shop.card()));
    await eventually(() => shops.every(({ agent }) => agent.holding("both")));
    for (const { agent } of shops) agent.release("both");
    const [a, b] = await Promise.all(cards.map((card) => card.waitsOn("merge")));
    expect(a.branch).not.toBe(b.branch);
    expect([shops[0].repo.show("it", a.branch), shops[1].repo.show("it", b.branch)]).toEqual(["a", "b"]);
  });
});
