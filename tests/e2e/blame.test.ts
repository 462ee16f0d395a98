import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onBothEngines } from "../support/factory.ts";

const auto = { merge_policy: "auto" };

onBothEngines("whose fault a red gate is", (factory) => {
  const proofsOf = async (card) => (await card.steps()).filter((name) => name.startsWith("prove"));

  test.concurrent("the box is proved once for each prepared base, and a red base costs nothing", async () => {
    const shop = await factory.project({
      manifest: { ...auto, setup: "true", validate: { lint: "true", test: "test ! -e broken" } },
      agent: { implement: "touch change-$N; rm -f broken" },
    });
    const first = await shop.card();
    await first.ends("done");
    expect((await first.steps()).slice(0, 4)).toEqual([
      "read manifest",
      "prove: lint",
      "prove: test",
      "implement",
    ]);
    const second = await shop.card();
    await second.ends("done");
    expect(await proofsOf(second)).toEqual([]);

    shop.repo.commit({ "package-lock.json": "{}", broken: "" });
    const third = await shop.card();
    const { wait } = await third.waitsOn("base_red");
    expect([wait.options.map(({ key }) => key), shop.agent.launches().length]).toEqual([
      ["resume", "continue", "skip"],
      2,
    ]);
    await third.answer("continue");
    await third.ends("done");
    expect(shop.repo.show("broken")).toBeNull();
  });

  test.concurrent("the ticket that mends a failing setup gets into its box", async () => {
    const shop = await factory.project({
      manifest: { ...auto, setup: "test -e mended" },
      agent: { implement: "touch mended" },
    });
    const card = await shop.card();
    await card.waitsOn("base_red");
    await card.answer("continue");
    await card.ends("done");
  });

  test.concurrent("a base that goes red during the job is named, and one that was mended since is taken in", async () => {
    const outage = join(factory.dir, "outage");
    const shop = await factory.project({
      manifest: { ...auto, validate: { test: `test ! -e ${outage} || test -e workaround` } },
      agent: { implement: `touch hello ${outage}` },
    });
    const card = await shop.card();
    expect((await card.waitsOn("base_red")).wait.message).toContain("main is red without this card's change");
    expect((await card.steps()).slice(-4)).toEqual([
      "gate: test",
      "update from base",
      "gate again: test",
      "gate on base: test",
    ]);
    shop.repo.commit({ workaround: "" });
    await card.answer("resume");
    await card.ends("done");
    expect(shop.agent.launches()).toEqual(["implement"]);
  });

  test.concurrent("a gate's script that the agent has made unrunnable is repaired, since it ran on the base", async () => {
    const shop = await factory.project({
      manifest: { repair_max_attempts: 3, validate: { test: "./check.sh" } },
      files: { "check.sh": "#!/bin/sh\n" },
      agent: {
        implement: "touch hello.txt; chmod -x check.sh",
        // The first repair leaves Windows' line ending, and the second deletes it.
        repair: `if [ ! -e check.sh ]; then git checkout main -- check.sh; elif [ -x check.sh ]; then rm check.sh
          else chmod +x check.sh; printf '#!/bin/sh\\r\\n' >check.sh; fi`,
      },
    });
    chmodSync(join(shop.repo.path, "check.sh"), 0o755);
    shop.repo.commit({});
    await (await shop.card()).waitsOn("merge");
    expect(shop.agent.launches()).toEqual(["implement", "repair", "repair", "repair"]);
  });

  test.concurrent("what the box lacks is named in place of the base, even far above the end of the output", async () => {
    const shop = await factory.project({
      manifest: {
        env: { COMPLAINT: "Cannot connect to the Docker daemon. Is it running?" },
        validate: { test: 'test -e hello.txt || { echo "$COMPLAINT"; seq 50; false; }' },
      },
    });
    const card = await shop.card();
    const { message } = (await card.waitsOn("gates")).wait;
    expect(message).toMatch(/a box has no Docker daemon.*Is it running.*--service/s);
    expect([message.includes("Fix main"), shop.agent.launches()]).toEqual([false, []]);
    await card.answer("continue");
    await card.waitsOn("merge");
  });

  test.concurrent("a flaky gate is named, gets no repair, and is not merged unseen", async () => {
    const runs = join(factory.dir, "runs");
    // A second run in the same box would find what the first left.
    const gate = `test ! -e left || exit 3; touch left; test ! -e hello.txt || { echo >>${runs}; test $(wc -l <${runs}) -gt 1; }`;
    const shop = await factory.project({ manifest: { ...auto, validate: { test: gate } } });
    const job = await (await shop.card()).waitsOn("merge");
    expect(job.wait.message).toContain("a flaky gate both failed and passed on one commit: test");
    expect(job.pullRequest.body).toContain("test is flaky");
    expect([shop.agent.launches(), readFileSync(runs, "utf8")]).toEqual([["implement"], "\n\n"]);
  });

  test.concurrent("a setup that fails once makes no gate flaky", async () => {
    const mark = join(factory.dir, "hiccup");
    const shop = await factory.project({
      manifest: { ...auto, setup: `test ! -e hello.txt || test -e ${mark} || { touch ${mark}; false; }` },
    });
    const card = await shop.card();
    await card.ends("done");
    expect([(await card.steps()).includes("gate again: test"), shop.agent.launches()]).toEqual([
      true,
      ["implement"],
    ]);
  });

  test.concurrent.each([
    ["test -e hello.txt", "The changed tests fail on main"],
    ["true", "The changed tests do not fail on main"],
  ])("the card and the pull request say what a new test `%s` does on the base", async (check, remark) => {
    const shop = await factory.project({
      manifest: {
        validate: {
          style: { command: "false", advisory: true },
          build: "touch built",
          test: "test -e built; for t in tests/*; do sh $t; done",
        },
      },
      files: { "tests/old.sh": "true" },
      agent: { implement: `touch hello.txt; echo '${check}' >tests/new.sh` },
    });
    const job = await (await shop.card()).waitsOn("merge");
    expect(job.gateRemarks).toEqual([expect.stringContaining(remark)]);
    expect(job.pullRequest.body).toContain(remark);
  });
});
