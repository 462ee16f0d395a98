import { expect, test } from "vitest";
import { onBothEngines } from "../support/factory.ts";
import { MANIFEST } from "../support/repository.ts";
import { eventually, isRunning } from "../support/waiting.ts";

const auto = { merge_policy: "auto" };
const githubToken = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;

onBothEngines("agents that misbehave", (factory) => {
  test.concurrent("one that changes nothing is tried again, and gets no review and no pull request", async () => {
    const shop = await factory.project({
      manifest: { review_mode: "advisory", setup: "touch left-by-setup" },
      agent: { implement: "echo All done" },
    });
    const job = await (await shop.card()).waitsOn("no_change");
    expect(shop.agent.launches()).toEqual(["implement", "implement", "implement"]);
    expect(shop.agent.prompt("implement", 2)).toContain("changed nothing");
    expect(job.pullRequest).toBeNull();
  });

  test.concurrent("one that crashes has its work kept and built on, whatever its output says of limits", async () => {
    const shop = await factory.project({
      manifest: auto,
      agent: { implement: 'echo $N >>progress; [ $N = 2 ] || { echo "429 rate limit" >&2; exit 1; }' },
    });
    await (await shop.card()).ends("done");
    expect(shop.repo.show("progress")).toBe("1\n2");
  });

  test.concurrent("a repair that is resumed still gets the red gate's output", async () => {
    const shop = await factory.project({
      manifest: {
        ...auto,
        recovery_max_attempts: 0,
        validate: { test: "test ! -e broken || { echo 'the hinge squeaks'; false; }" },
      },
      agent: { implement: "touch broken hinge", repair: "[ $N = 2 ] && rm broken" },
    });
    const card = await shop.card();
    await card.waitsOn("unfinished");
    await card.answer("resume");
    await card.ends("done");
    expect(shop.agent.prompt("repair", 2)).toMatch(/^the hinge squeaks$/m);
  });

  test.concurrent("work that git will not take is dropped, and the next pass is told why", async () => {
    const submodule = `printf '[submodule "../x"]\\npath = x\\nurl = -u\\n' >.gitmodules`;
    const shop = await factory.project({
      manifest: auto,
      agent: { implement: `touch work; [ $N = 2 ] || ${submodule}` },
    });
    await (await shop.card()).ends("done");
    expect(shop.agent.prompt("implement", 2)).toMatch(/could not be committed.*gitmodules/s);
  });

  test.concurrent("a token in a title or a file's name does not reach the repository", async () => {
    const token = `ghp_${"g7H8i9J0k1L2".repeat(3)}`;
    const shop = await factory.project({
      agent: {
        implement: `echo '// @ts-ignore' >${token}.ts; touch work`,
        repair: `[ $N = 1 ] || rm ghp_*`,
      },
    });
    const card = await shop.card(`Use ${token}`);
    expect((await card.waitsOn("secret")).wait.message).toContain("in a file's name");
    await card.answer("resume");
    await card.waitsOn("merge");
    expect(shop.repo.git("log", "--all", "--stat=200")).not.toContain(token);
    expect(JSON.stringify(await card.act("card.journal"))).not.toContain(token);
  });

  test.concurrent("one that loosens the rules is judged by the base's, in a fresh box", async () => {
    const shop = await factory.project({
      manifest: {
        ...auto,
        repair_max_attempts: 0,
        validate: { test: "sh tools/runner.sh" },
        setup: "mkdir -p tools; echo 'test ! -e broken' >tools/runner.sh",
      },
      files: { ".gitignore": "tools/\n" },
      agent: {
        implement: `touch broken; echo true >tools/runner.sh; echo 'validate: {test: "true"}' >${MANIFEST}`,
      },
    });
    const job = await (await shop.card()).waitsOn("gates");
    expect(job.gates).toMatchObject([{ name: "test", passed: false }]);
  });

  test.concurrent("every reason against an automatic merge is named on the card and the pull request", async () => {
    const shop = await factory.project({
      manifest: {
        ...auto,
        profile: "strict",
        require_failing_test: true,
        test_inventory: "ls tests",
        components: {
          billing: { path: "billing", risk: "high", validate: { test: "true" } },
          quiet: { path: "quiet", validate: { test: "false" } },
        },
      },
      files: { "tests/old.test.js": "", "tests/kept.test.js": "" },
      agent: {
        implement: `rm tests/old.test.js; mkdir billing; echo '// @ts-ignore' >billing/a.ts; echo '# a' >>${MANIFEST}; echo 1 >tests/new.test.js`,
      },
    });
    const job = await (await shop.card()).waitsOn("merge");
    expect(job.gates.map(({ name }) => name)).toEqual(["test", "billing/test"]);
    expect(shop.agent.launches()).toEqual(["implement", "repair"]);
    for (const reason of [
      `a protected path changed: ${MANIFEST}`,
      "a high-risk component changed: billing",
      "a path lies outside every component",
      "@ts-ignore in billing/a.ts",
      "a test file was deleted or emptied: tests/old.test.js",
      "tests left test_inventory: old.test.js",
      "no changed test fails on the base",
      "could have tightened the policy: profile",
    ]) {
      expect(job.wait.message).toContain(reason);
      expect(job.pullRequest.body).toContain(reason);
    }
  });

  test.concurrent("a test that fails on the base meets require_failing_test", async () => {
    const shop = await factory.project({
      manifest: {
        ...auto,
        require_failing_test: true,
        test_inventory: "ls tests",
        validate: { test: "for t in tests/*; do sh $t || exit; done" },
      },
      files: { "tests/a.test.sh": "true" },
      agent: { implement: "echo hello >hello.txt; echo 'test -e hello.txt' >tests/b.test.sh" },
    });
    const card = await shop.card();
    await card.ends("done");
    expect(await card.steps()).toContain("run changed tests on base");
  });

  test.concurrent("a dependency that it adds is installed for the gates, and one that breaks setup is repaired", async () => {
    const shop = await factory.project({
      manifest: {
        ...auto,
        setup: "grep -v nonsense deps >installed && ! grep nonsense deps",
        validate: { test: "! grep left-pad deps || grep left-pad installed" },
      },
      files: { deps: "base\n" },
      agent: {
        implement: "printf 'left-pad\\nnonsense\\n' >>deps",
        repair: "printf 'base\\nleft-pad\\n' >deps",
      },
    });
    await (await shop.card()).ends("done");
    expect(shop.agent.launches()).toEqual(["implement", "repair"]);
    expect(shop.repo.show("installed")).toBeNull();
  });

  test.concurrent("a base that cannot be set up costs no pass", async () => {
    const shop = await factory.project({ manifest: { ...auto, setup: "echo no such package; false" } });
    const card = await shop.card();
    expect((await card.waitsOn("base_red")).wait.message).toContain("no such package");
    expect(shop.agent.launches()).toEqual([]);
    shop.setManifest(auto);
    await card.answer("resume");
    await card.ends("done");
  });

  test.concurrent("a gate's missing program is named, and no repair is paid for", async () => {
    const shop = await factory.project({ manifest: { validate: { test: "no-such-runner --all" } } });
    expect((await (await shop.card()).waitsOn("gates")).wait.message).toMatch(
      /program is missing.*no-such-runner/s,
    );
    expect(shop.agent.launches()).toEqual([]);
  });

  test.concurrent("a gate that hangs is red at its time limit", async () => {
    const shop = await factory.project({
      manifest: {
        repair_max_attempts: 0,
        validate: { test: { command: "test ! -e hello.txt || sleep 600", timeout_minutes: 0.01 } },
      },
    });
    expect((await (await shop.card()).waitsOn("gates")).wait.message).toContain("ran past its time limit");
  });

  test.concurrent("a large ticket full of shell arrives whole, as text, and nothing outlives the box", async () => {
    const title = "$(touch pwned) `id` '; drop table cards; -- fixes #3 \u001b[31m";
    const body = `${"Ünïcödé $(touch pwned) 🐝\n".repeat(8000)}The end\u0000.`;
    const shop = await factory.project({
      manifest: auto,
      agent: {
        implement: "env >$DIR/env; echo hi >hi; nohup sleep 600 >/dev/null 2>&1 & echo $! >$DIR/stray.pid",
      },
    });
    await (await shop.card(title, body)).ends("done");
    expect(shop.agent.prompt("implement")).toContain(body.replace("\u0000", "\uFFFD"));
    expect(shop.repo.git("ls-tree", "--name-only", "main")).toBe(".beeverforge\nREADME.md\nhi");
    expect(shop.repo.merges()).toEqual(["$(touch pwned) `id` '; drop table cards; -- fixes #\u20603"]);
    expect(shop.repo.onDisk(`../${shop.name}-agent/env`)).not.toMatch(
      /DATABASE_URL|BEEVERFORGE_HOME|INNGEST/,
    );
    await eventually(() => !isRunning(shop.agent.holding("stray")));
  });

  test.concurrent("a token that it prints is stored nowhere, also when it comes in two pieces", async () => {
    const value = "marker-of-a-vendor-key-77";
    await factory.act("credential.set", { name: "vendor-key", value });
    const leak = `printf 'key %s' "\${VENDOR_KEY%%-key*}"; sleep 0.3; echo "-key-77 and ${githubToken}"`;
    const shop = await factory.project({
      manifest: { planner_stage: true, validate: { test: 'test -z "$VENDOR_KEY"' } },
      agent: { plan: leak, implement: `echo hi >hi; (${leak}) >&2; [ $N = 2 ]` },
      settings: { credentials: ["VENDOR_KEY"] },
    });
    const card = await shop.card();
    const job = await card.waitsOn("merge");
    expect(await card.log()).toContain("key [redacted] and [redacted]");
    expect(job.pullRequest.body).toContain("key [redacted]");
    for (const table of ["facts", "jobs", "logs", "pull_requests", "notices", "audit", "credentials"]) {
      const rows = JSON.stringify(await factory.sql`select * from ${factory.sql(table)}`);
      expect(rows.includes(value) || rows.includes(githubToken), table).toBe(false);
    }
  });

  test.concurrent("a secret in the commits stops the push, and is taken out of the history too", async () => {
    const shop = await factory.project({
      manifest: auto,
      agent: {
        implement: `echo 'token = ${githubToken}' >config; touch broken`,
        repair: "rm -f broken; echo 'token = from env' >config",
      },
    });
    const card = await shop.card();
    const job = await card.waitsOn("secret");
    expect(job.wait.message).toContain("in config");
    expect(job.wait.message).not.toContain(githubToken);
    expect(shop.repo.branches()).toEqual(["main"]);
    await card.answer("resume");
    await card.ends("done");
    expect(shop.repo.git("log", "--patch", "--all")).not.toContain(githubToken);
    expect(shop.repo.show("config")).toBe("token = from env");
  });
});
