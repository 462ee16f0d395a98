import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  differences,
  isNamed,
  plainGit,
  scriptOf,
  sessions,
  setup,
  startingFiles,
} from "../sandbox/git-operations.ts";
import { sharedFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";
import { cases, files } from "./work-cases.ts";

describe("what the agent made is what merges", () => {
  const factory = sharedFactory();
  const shopWith = (agent, manifest = {}) =>
    factory.project({ files, agent, manifest: { merge_policy: "auto", ...manifest } });
  const merged = (shop) =>
    shop.repo.git("diff", "--name-status", "main^", "main").replaceAll("\t", " ").split("\n");
  const hello = "echo hello >hello.txt";

  test.concurrent.for([
    "a file that is ignored and untracked is deleted",
    "a scaffolder's repository without commits is a folder",
    "info/exclude and a global excludes file are honoured",
    "build output, caches and generated code are not named",
    "a popped stash, an applied one, and branches whose work is here are not named",
  ])("%s, and it merges by itself", async (name) => {
    const { agent, setup, changes } = cases[name];
    const shop = await shopWith({ implement: agent }, setup && { setup });
    await (await shop.card()).ends("done");
    expect(merged(shop)).toEqual(changes);
  });

  test.concurrent.for([
    ["a file that is added by force arrives", "an ignored file was added by force: sample.log"],
    ["what setup installed stays out when .gitignore is overwritten", "node_modules/ (setup made it)"],
    [
      "a scaffolder's repository with commits is a folder, also once it is staged",
      "web/ (a new git repository",
    ],
  ])("%s, and a person decides", async ([name, reason]) => {
    const { agent, setup, changes } = cases[name];
    const shop = await shopWith({ implement: agent }, setup && { setup });
    const card = await shop.card();
    const job = await card.waitsOn("merge");
    expect(job.wait.message).toContain(reason);
    expect(job.pullRequest.body).toContain(reason);
    await card.answer("merge");
    await card.ends("done");
    expect(merged(shop)).toEqual(changes);
  });

  test.concurrent("work left on a branch is asked about after one pass, and is not lost", async () => {
    const shop = await shopWith({ implement: cases["work that is only on a branch is rescued"].agent });
    const card = await shop.card();
    expect((await card.waitsOn("left_out")).wait.message).toContain(
      "new.txt (was only on the branch feature",
    );
    await card.answer("continue");
    await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");
    expect([merged(shop), shop.agent.launches()]).toEqual([["A new.txt"], ["implement"]]);
  });

  test.concurrent("105 MB of output are asked about after one pass, and the rest is kept", async () => {
    const shop = await shopWith({
      implement: `if [ $N = 1 ]; then ${hello}; head -c 105M /dev/urandom >output.bin; else echo '*.bin' >>.gitignore; fi`,
    });
    const card = await shop.card();
    const { wait } = await card.waitsOn("left_out");
    expect(wait.message).toMatch(/output\.bin \(the work is over 100 MB with it\).*\.gitignore/s);
    expect(shop.agent.launches()).toEqual(["implement"]);
    await card.answer("resume");
    await card.ends("done");
    expect(shop.agent.prompt("implement", 2)).toContain("output.bin");
    expect(merged(shop)).toEqual(["M .gitignore", "A hello.txt"]);
  });

  test.concurrent("where nothing arrives, there is nothing to continue with", async () => {
    const shop = await shopWith({
      implement: cases["swallowed source is named when it is all there is"].agent,
    });
    const { wait } = await (await shop.card()).waitsOn("left_out");
    expect(wait.message).toContain("lib/price.js");
    expect(wait.options.map(({ key }) => key)).toEqual(["resume", "skip"]);
    expect(shop.agent.launches()).toEqual(["implement"]);
  });

  test.concurrent("a later pass takes off the lists what it puts right", async () => {
    const shop = await shopWith(
      {
        implement: `echo x >new.txt; echo x >>b.txt; git stash -qu
          git checkout -qb side; echo side >local.conf; git commit -qam side; git checkout -q work
          echo work >local.conf; git commit -qam work; git merge -q side
          git update-index --chmod=+x run.sh; touch one.log two.log broken; git add -f one.log two.log
          sed -i /node_modules/d .gitignore`,
        repair: `rm broken one.log; echo y >new.txt; echo x >>b.txt; chmod +x run.sh; echo both >local.conf
          printf 'node_modules/\\n!two.log\\n' >>.gitignore`,
      },
      { setup: "mkdir node_modules; touch node_modules/dep" },
    );
    await (await shop.card()).ends("done");
    for (const path of ["new.txt", "b.txt", "local.conf", "run.sh", "node_modules/"]) {
      expect(shop.agent.prompt("repair")).toContain(`\n${path} (`);
    }
  });

  test.concurrent("another edit of the same file does not stand in for the one that was left out", async () => {
    const shop = await shopWith({
      implement: "echo wanted >>b.txt; git stash -q; touch broken",
      repair: "rm broken; echo other >>b.txt",
    });
    expect((await (await shop.card()).waitsOn("merge")).wait.message).toContain("b.txt (only in a stash");
  });

  test.concurrent("the lists are short, on one line for each path, and hold no secret", async () => {
    const value = "marker-of-a-stored-secret-31";
    await factory.act("credential.set", { name: "stored", value });
    const shop = await shopWith({
      implement: `git checkout -qb ${value}; touch 0-${value} "$(printf '1\\n\\033[2J')" $(seq 200 299)
        git add -A; git commit -qm x; git checkout -q work; ${hello}`,
    });
    const card = await shop.card();
    const { message } = (await card.waitsOn("merge")).wait;
    expect(message).toContain("0-[redacted] (only on the branch [redacted])");
    expect(message).toContain(String.raw`"1\n\u001b[2J" (`);
    expect(message).toContain("and 92 more");
    expect(JSON.stringify(await card.act("card.journal"))).not.toContain(value);
  });

  test.concurrent("what a conflict pass leaves out holds the merge", async () => {
    const shop = await shopWith({
      implement: "hold work; echo mine >a.txt",
      conflict: "echo x >aside.txt; git add aside.txt; git stash -q; echo both >a.txt",
    });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("work"));
    shop.repo.commit({ "a.txt": "theirs\n" });
    shop.agent.release("work");
    expect((await card.waitsOn("merge")).wait.message).toContain("aside.txt (only in a stash)");
  });

  test.concurrent("the checkpoint of a lost box has what git was told, and names the rest", async () => {
    const shop = await shopWith({
      implement: `[ $N = 1 ] || exit 0
        echo x >aside.txt; git stash -qu; echo x >sample.log; git add -f sample.log; echo Working
        hold work; rm -rf "$PWD"`,
    });
    const card = await shop.card();
    await eventually(async () => {
      const id = (await card.show()).job?.id ?? null;
      return (await factory.sql`select 1 from artifacts where job_id = ${id} and name like 'checkpoint:%'`)
        .length;
    });
    shop.agent.release("work");
    await card.waitsOn("pass_lost");
    await card.answer("resume");
    const { wait, branch } = await card.waitsOn("merge");
    expect(wait.message).toContain("aside.txt (only in a stash)");
    expect(wait.message).toContain("added by force: sample.log");
    expect(shop.repo.show("sample.log", branch)).toBe("x");
  });

  test.concurrent.for(fc.sample(sessions, { seed: 11, numRuns: 10 }).map((session, n) => [n, session]))(
    "random session %i merges as plain git has it, or a person is told the difference",
    async ([, session]) => {
      const shop = await factory.project({
        files: startingFiles,
        manifest: { merge_policy: "auto", setup },
        agent: { implement: `${scriptOf(session)}\n${hello}\n${plainGit} >"$DIR/plain"` },
      });
      const card = await shop.card();
      const { wait } = (await card.settled()).job;
      if (wait) await card.answer("merge");
      await card.ends("done");
      const told = [...(wait?.message ?? "").matchAll(/(?:left out: |\), )(.+?) \(/g)].map(
        ([, path]) => path,
      );
      const plain = readFileSync(join(shop.agent.dir, "plain"), "utf8");
      const differing = differences(shop.repo.git("ls-tree", "-r", "-z", "main"), plain);
      expect(differing.filter((path) => !isNamed(path, told))).toEqual([]);
      expect(shop.repo.show("hello.txt")).toBe("hello");
    },
  );
});
