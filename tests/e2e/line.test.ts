import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createJob } from "../../core/lifecycle/create.ts";
import { apply } from "../../core/lifecycle/kernel.ts";
import { bearer, tokenOf } from "../people/visitor.ts";
import { says } from "../support/agent.ts";
import { startDeployer } from "../support/deployer.ts";
import { onBothEngines } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

const auto = { merge_policy: "auto" };
const sized = { preflight: { enabled: true } };
const approval = says({
  verdict: "approve",
  summary: "Fine.",
  criteria: [{ passed: true, reason: "It does." }],
});
const rejection = says({
  verdict: "reject",
  summary: "It is rude.",
  criteria: [{ passed: false, reason: "No please." }],
});
const oneCriterion = "## Acceptance criteria\n- It greets\n";

onBothEngines("the line", (factory) => {
  test.concurrent("a ticket goes through every stage to a tag in production", async () => {
    const deployer = await startDeployer();
    const shop = await factory.project({
      manifest: {
        ...sized,
        planner_stage: true,
        review_mode: "advisory",
        environments: deployer.environments(),
      },
      agent: {
        size: says({ verdict: "fit", plan: "A rough plan", criteria: ["It greets"] }),
        plan: "echo 'Write hello.txt. Fixes #3, says @somebody'",
        implement: "echo 'My own account'; echo hello >hello.txt; touch broken",
        repair: "rm broken",
        review: `touch scribble; ${approval}`,
      },
    });
    deployer.follow(shop.repo);
    const start = shop.repo.tip();
    const card = await shop.card("Say hello");

    const waiting = await card.waitsOn("merge");
    expect(shop.repo.tip()).toBe(start);
    expect(shop.repo.tip(waiting.branch)).toBe(waiting.head);
    expect(waiting).toMatchObject({ costUsd: null, criteria: ["It greets"], review: { verdict: "approve" } });
    expect(waiting.pullRequest.body).toMatch(
      /merge_policy is human.*```\nWrite hello.txt. Fixes #3.*passed {2}test.*Unknown/s,
    );
    expect(shop.agent.prompt("implement")).toContain("Write hello.txt");
    expect(shop.agent.prompt("review")).toContain("+hello");
    expect(shop.agent.prompt("review")).not.toMatch(/My own account|Write hello.txt/);
    expect((await card.act("card.diff")).diff).toContain("+++ b/hello.txt");
    await eventually(async () =>
      (await factory.act("inbox")).waits.some(({ project }) => project === shop.name),
    );

    expect((await card.answer("merge", { commit: waiting.head })).job.wait).toBeNull();
    const promoting = await card.waitsOn("promote");
    expect(shop.repo.git("ls-tree", "--name-only", "main")).toBe(".beeverforge\nREADME.md\nhello.txt");
    expect(shop.repo.onDisk("hello.txt")).toBe("hello\n");
    expect(shop.repo.tags()).toEqual([]);
    expect(promoting.wait).toMatchObject({ commit: shop.repo.tip(), proposedVersion: "0.1.0" });

    await card.answer("approve", { input: { version: "v2.0.0" } });
    const { id } = await card.ends("done");
    expect(shop.repo.tip("v2.0.0")).toBe(shop.repo.tip());
    expect(shop.repo.branches()).toEqual(["main"]);
    expect(shop.agent.launches()).toEqual(["size", "plan", "implement", "repair", "review"]);
    expect(factory.boxes().filter((box) => box.startsWith(id))).toEqual([]);
    expect((await card.show()).column).toBe("done");

    const [creation, ...facts] = (
      await factory.sql`select fact from facts where job_id = ${id} order by seq`
    ).map(({ fact }) => fact);
    const [{ state }] = await factory.sql`select state from jobs where id = ${id}`;
    expect(facts.reduce(apply, createJob(creation))).toEqual(state);
  });

  test.concurrent("without a test gate nothing is built, and resume reads the mended manifest", async () => {
    const shop = await factory.project({
      manifest: { ...sized, validate: { lint: "true" } },
      agent: { size: says({ verdict: "fit" }) },
    });
    expect(shop.checks).toContainEqual(expect.objectContaining({ name: "floor", status: "warning" }));
    const card = await shop.card();
    expect((await card.waitsOn("floor")).wait.message).toContain("validate:\n    test: npm test");
    expect(shop.agent.launches()).toEqual(["size"]);

    shop.setManifest("validate:\n  test: true\nmerge_polcy: auto\n");
    await card.answer("resume");
    expect((await card.waitsOn("manifest")).wait.message).toMatch(/line 3.*merge_policy/is);

    shop.setManifest(auto);
    await card.answer("resume");
    await card.ends("done");
    expect(shop.agent.launches()).toEqual(["size", "implement"]);
  });

  test.concurrent("a rewritten ticket is sized again, without the old plan", async () => {
    const shop = await factory.project({
      manifest: { ...sized, validate: {} },
      agent: { size: `echo '{"verdict": "fit", "plan": "Plan '$N'", "criteria": ["Criterion '$N'"]}'` },
    });
    const card = await shop.card();
    await card.waitsOn("floor");
    shop.setManifest(sized);
    await card.act("card.edit", { title: "Something else" });
    await card.answer("resume");
    expect(await card.waitsOn("merge")).toMatchObject({ plan: "Plan 2", criteria: ["Criterion 2"] });
  });

  test.concurrent("an unclear ticket asks, and the answer reaches the agent", async () => {
    const unclear = says({ verdict: "unclear", questions: ["In which language?"] });
    const shop = await factory.project({
      manifest: { ...sized, ...auto },
      agent: { size: `if [ $N = 1 ]; then ${unclear}\nelse ${says({ verdict: "fit" })}\nfi` },
    });
    const card = await shop.card();
    expect((await card.waitsOn("unclear")).wait.message).toContain("In which language?");
    await card.act("card.edit", { body: "Keep it short." });
    await card.answer("resume", { note: "In Welsh" });
    await card.ends("done");
    expect(shop.agent.prompt("implement")).toMatch(/Keep it short.*In Welsh/s);
  });

  test.concurrent("a split's children run in order, and a dependent card starts from their merges", async () => {
    const split = says({
      verdict: "split",
      children: [{ title: "First", body: "```\nopen fence" }, { title: "Second" }],
    });
    const shop = await factory.project({
      manifest: { ...sized, ...auto },
      agent: {
        size: `if grep -q '^# After' $PROMPT; then echo no verdict; else ${split}\nfi`,
        implement: "echo part-* >part-$N",
      },
    });
    const parent = await shop.card("Too much", "", false);
    const after = await shop.card("After", "Depends on #1");
    expect((await after.show()).blocked).toBe("It waits for #1 to be merged.");
    await parent.act("card.move", { column: "todo" });
    expect((await parent.ends("split")).children).toEqual([3, 4]);
    expect((await shop.at(4).show()).owner).toBe("admin");
    await after.ends("done");
    expect(shop.repo.merges()).toEqual(["After", "Second", "First"]);
    expect(shop.repo.show("part-3")).toBe("part-1 part-2");
  });

  test.concurrent("gates that stay red wait after the allowed repairs, and the work can be downloaded", async () => {
    const shop = await factory.project({
      manifest: {
        validate: {
          lint: { command: "false", advisory: true },
          test: "test ! -e broken || { echo it is broken; false; }",
        },
      },
      agent: { implement: "touch broken", repair: "echo $N >try" },
    });
    const card = await shop.card();
    const job = await card.waitsOn("gates");
    expect(job.gates.map(({ name }) => name)).toEqual(["lint", "test"]);
    expect(job.wait.message).toContain("it is broken");
    expect(shop.agent.launches()).toEqual(["implement", "repair", "repair"]);
    expect(shop.agent.prompt("repair")).toContain("it is broken");
    expect(shop.repo.branches()).toEqual(["main"]);

    await card.answer("skip");
    await card.ends("skipped");
    expect((await card.show()).column).toBe("backlog");
    const file = join(shop.agent.dir, "work.bundle");
    await factory.cli(["card", "work", shop.name, card.id, "--output", file]);
    shop.repo.git("fetch", file, `${job.branch}:rescued`);
    expect(shop.repo.show("try", "rescued")).toBe("2");

    const { bundle, url } = await card.act("card.work");
    expect(bundle).toBe(readFileSync(file, "base64"));
    const status = async (path, token) =>
      (await fetch(factory.url + path, { headers: token && bearer(token) })).status;
    expect(await status(url)).toBe(401);
    expect(await status(url, await tokenOf(factory, "onlooker", "viewer", "write"))).toBe(403);
    expect(await status(url.slice(0, -1), factory.token())).toBe(404);
  });

  test.concurrent("an adjustment makes a new commit, which the old answer cannot merge", async () => {
    const shop = await factory.project({ agent: { adjust: "echo please >>hello.txt" } });
    const card = await shop.card();
    const first = await card.waitsOn("merge");
    await expect(card.answer("adjust")).rejects.toThrow("needs to say what to change");
    await card.answer("adjust", { note: "Say please" });
    const second = await card.waitsOn("merge");
    expect(shop.agent.prompt("adjust")).toContain("Say please");
    expect(second.pullRequest.number).toBe(first.pullRequest.number);
    await expect(card.answer("merge", { commit: first.head })).rejects.toThrow(
      "answered that wait with adjust",
    );
    await expect(card.answer("merge", { commit: "0".repeat(40) })).rejects.toThrow("This wait is about");
    await expect(card.answer("merge", { wait: first.wait.id })).rejects.toThrow("already answered");

    await card.answer("discard");
    await card.ends("discarded");
    expect(shop.repo.merges()).toEqual([]);
    await card.act("card.move", { column: "todo" });
    expect((await card.waitsOn("merge")).id).not.toBe(first.id);
    expect((await card.show()).earlierJobs).toMatchObject([{ outcome: "discarded" }]);
  });

  test.concurrent("a blocking review's rejection is repaired before the pull request", async () => {
    const shop = await factory.project({
      manifest: { ...auto, review_mode: "blocking" },
      agent: {
        review: `if [ $N = 1 ]; then ${rejection}\nelse ${approval}\nfi`,
        repair: "echo please >>hello.txt",
      },
    });
    await (await shop.card("Say hello", oneCriterion)).ends("done");
    expect(shop.agent.launches()).toEqual(["implement", "review", "repair", "review"]);
    expect(shop.agent.prompt("repair")).toMatch(/It is rude.*No please/s);
    expect(shop.repo.show("hello.txt")).toBe("hello\nplease");
  });

  test.concurrent("a reviewer without a valid verdict neither approves nor rejects", async () => {
    const shop = await factory.project({
      manifest: { ...auto, review_mode: "blocking" },
      agent: { review: `if [ $N = 1 ]; then ${approval}\nexit 1; else ${says({ verdict: "approve" })}\nfi` },
    });
    const job = await (await shop.card("Say hello", oneCriterion)).waitsOn("merge");
    expect(job.wait.message).toContain("did not finish with a valid verdict");
    expect(shop.agent.launches()).toEqual(["implement", "review", "review"]);
  });

  test.concurrent("a change past max_diff_lines waits, and a person can let it go on", async () => {
    const shop = await factory.project({
      manifest: { ...auto, max_diff_lines: 3 },
      agent: { implement: "seq 9 >numbers" },
    });
    const card = await shop.card();
    expect((await card.waitsOn("budget")).wait.message).toContain("9 lines, and max_diff_lines is 3");
    await card.answer("continue");
    await card.ends("done");
    expect(shop.repo.merges()).toHaveLength(1);
  });

  test.concurrent("the board names a dependency cycle, and a pause for waiting pull requests", async () => {
    const shop = await factory.project({ settings: { maxWaitingPullRequests: 1 } });
    const first = await shop.card();
    await first.waitsOn("merge");
    const [c, , next] = [
      await shop.card("C", "Blocked by #3"),
      await shop.card("D", "Depends on #2"),
      await shop.card("Next"),
    ];
    expect((await c.show()).blocked).toContain("cycle: #2 → #3 → #2");
    expect((await next.show()).blocked).toContain("Pickup is paused: 1 pull request is waiting");
    await first.answer("discard");
    await next.waitsOn("merge");
    expect((await c.show()).job).toBeNull();
  });
});
