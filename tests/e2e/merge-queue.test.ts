import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { onBothEngines } from "../support/factory.ts";
import { plainManifest } from "../support/project.ts";
import { verified } from "../support/receipts.ts";
import { MANIFEST } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

onBothEngines("the merge queue", (factory) => {
  /**
   * Each card's title is the shell that its agent runs. The gate notes each tree that it passes or fails. While the
   * queue is held, it waits before it does.
   */
  async function queueOf(works, { check = "true", gate = {}, manifest = {}, files, agent } = {}) {
    const dir = mkdtempSync(join(factory.dir, "queue-"));
    const lines = (name) => readFileSync(join(dir, name), "utf8").split("\n").filter(Boolean);
    for (const name of ["begun", "passed", "open"]) writeFileSync(join(dir, name), "");
    const note = (name) => `git rev-parse 'HEAD^{tree}' >>${dir}/${name}`;
    const command = `${note("begun")}; while [ -s ${dir}/open ]; do sleep 0.05; done; ${check}; ${note("passed")}`;
    const shop = await factory.project({
      files,
      manifest: { validate: { test: { command, ...gate } }, ...manifest },
      agent: { implement: `eval "$(sed -n 's/^RUN //p' "$PROMPT")"`, ...agent },
    });
    const cards = [];
    for (const [index, work] of works.entries())
      cards.push(await shop.card(`Change ${index + 1}`, `RUN ${work}`));
    for (const card of cards) await card.waitsOn("merge");
    // Without this the first card would land at once, on the base that it was gated with.
    shop.repo.commit({ "news.txt": "The base has moved.\n" });
    const begun = lines("begun").length;
    const hasStep = (card, name) => eventually(async () => (await card.steps()).includes(name));
    return {
      shop,
      cards,
      command,
      hasStep,
      /** Holds the gates, and approves the cards in their order. */
      async approve(running = cards.length) {
        writeFileSync(join(dir, "open"), "no");
        for (const card of cards) {
          await card.answer("merge");
          await eventually(async () => {
            const [row] =
              await factory.sql`select state -> 'place' as place from jobs where project = ${shop.name} and card = ${card.id}`;
            return row.place;
          });
        }
        await this.untilBegun(running);
      },
      untilBegun: (count) => eventually(() => lines("begun").length >= begun + count),
      release: () => writeFileSync(join(dir, "open"), ""),
      runsSince: () => lines("begun").length - begun,
      /** The trees that cards have brought to main, and that no gate has passed. */
      ungated: () =>
        shop.repo
          .git("log", "--first-parent", "--merges", "--format=%T", "main")
          .split("\n")
          .filter((tree) => !lines("passed").includes(tree)),
    };
  }

  const gatesOf = async (card) => (await card.steps()).filter((name) => name.startsWith("gate"));

  test("waiting cards are gated side by side, and land without another run", async () => {
    const queue = await queueOf(["touch a", "touch b", "touch c"]);
    await queue.approve();
    await eventually(async () =>
      (await queue.cards[2].show()).job.status.includes("before it in the merge queue, up to card 2"),
    );
    queue.release();
    for (const card of queue.cards) await card.ends("done");
    expect([queue.runsSince(), queue.ungated(), queue.shop.repo.merges().length]).toEqual([3, [], 3]);
    const last = queue.cards[2];
    expect(await gatesOf(last)).toEqual(["gate: test", "gate: test (ahead)"]);
    const { job } = await last.show();
    expect(job.gates.map(({ key }) => job.steps.find((step) => step.key === key).name)).toEqual([
      "gate: test (ahead)",
    ]);
    const { diff } = await last.act("card.diff");
    expect(diff.match(/^diff --git .*/gm)).toEqual(["diff --git a/c b/c"]);
    const receipt = await verified(factory, queue.shop, { card: last.id });
    expect(receipt.story).toMatch(/The gate test passed on the tree of \w+, ahead of its turn\./);
    await eventually(() => factory.boxes().length === 0);
  });

  test("the base's tests and its list of tests are checked ahead too", async () => {
    const report = `{ echo '<testsuite>'; for t in tests/*; do sh $t; echo "<testcase name='$t'/>"; done; echo '</testsuite>'; } >out.xml`;
    const queue = await queueOf(["touch a", "touch b; echo 'test -e b' >>tests/one.test.sh"], {
      check: report,
      gate: { report: "out.xml" },
      files: { "tests/one.test.sh": "true\n" },
    });
    await queue.approve();
    queue.release();
    await queue.cards[1].ends("done");
    const steps = await queue.cards[1].steps();
    const turn = steps.lastIndexOf("update from base");
    expect(steps.slice(0, turn).filter((name) => name.endsWith("(ahead)"))).toEqual([
      "combine with the queue (ahead)",
      "gate: test (ahead)",
      "gate with the base's tests: test (ahead)",
      "list the base's tests: test (ahead)",
    ]);
    expect(steps.slice(turn).filter((name) => name.includes("test"))).toEqual([]);
  });

  test("of two cards that are red together the later is repaired, and those behind it do not wait for that", async () => {
    const queue = await queueOf(["touch a", "touch b", "touch c"], {
      check: "if [ -e a ] && [ -e b ] && [ ! -e mended ]; then exit 1; fi",
      agent: { repair: "hold repair; touch mended" },
    });
    const [first, second, third] = queue.cards;
    await queue.approve();
    queue.release();
    await first.ends("done");
    expect((await third.ends("done")).gateRemarks.join()).not.toContain("flaky");
    expect(queue.shop.repo.show("b")).toBeNull();
    queue.shop.agent.release("repair");
    await second.waitsOn("merge");
    expect(queue.shop.agent.launches().filter((role) => role !== "implement")).toEqual(["repair"]);
    expect(queue.ungated()).toEqual([]);
  });

  test("a stop ends the gates of the cards behind it, and no others", async () => {
    const queue = await queueOf(["touch a", "touch b", "touch c", "touch d"], {
      check: "test ! -e c -o ! -e d",
    });
    const [, second, third, fourth] = queue.cards;
    await queue.approve();
    await third.act("card.stop");
    await third.ends("stopped");
    await queue.untilBegun(5);
    queue.release();
    await fourth.ends("done");
    expect(await gatesOf(second)).toEqual(["gate: test", "gate: test (ahead)"]);
    expect(await gatesOf(fourth)).toEqual(["gate: test", "gate: test (ahead)", "gate: test (ahead)"]);
    expect([queue.runsSince(), queue.ungated(), queue.shop.repo.show("c")]).toEqual([5, [], null]);
  });

  test("after a push from outside, nothing lands on the word of the earlier runs", async () => {
    const queue = await queueOf(["touch a", "touch b", "touch c"], {
      check: "test ! -e b -o ! -e outside",
      manifest: { repair_max_attempts: 0 },
    });
    await queue.approve();
    queue.shop.repo.commit({ outside: "" });
    queue.release();
    await queue.cards[1].waitsOn("gates");
    await queue.cards[2].ends("done");
    expect([queue.ungated(), queue.shop.repo.merges().length]).toEqual([[], 2]);
  });

  test("a card that conflicts with one ahead is passed over, and resolves that only once the other has landed", async () => {
    const queue = await queueOf(["echo one >same", "echo two >same", "touch c"], {
      agent: { conflict: "echo both >same" },
    });
    await queue.approve(2);
    expect(queue.shop.agent.launches()).not.toContain("conflict");
    queue.release();
    await queue.cards[2].ends("done");
    await queue.cards[1].waitsOn("merge");
    expect(await gatesOf(queue.cards[2])).toEqual(["gate: test", "gate: test (ahead)"]);
    expect(queue.ungated()).toEqual([]);
  });

  test.each(["merge", "squash", "rebase"])(
    "a card whose change another has brought by %s claims no merge, and holds up no others",
    async (mergeMethod) => {
      const queue = await queueOf(["touch same", "touch b", "touch same", "touch d"]);
      await factory.act("project.set", { name: queue.shop.name, mergeMethod });
      await queue.approve();
      queue.release();
      const job = await queue.cards[2].waitsOn("no_change");
      expect([job.merged, job.wait.message]).toEqual([false, expect.stringContaining("the same change")]);
      await queue.cards[3].ends("done");
      await queue.cards[2].answer("skip");
      expect((await queue.cards[2].ends("skipped")).merged).toBe(false);
    },
  );

  test.each([
    ["the gates", `cp stricter.json ${MANIFEST}`],
    ["what setup installs", "echo {} >package.json"],
  ])("nothing is gated ahead on top of a card that changes %s", async (_, work) => {
    const stricter = JSON.stringify({ ...plainManifest, validate: { test: "test -e stricter.json" } });
    const queue = await queueOf([work, "touch b"], { files: { "stricter.json": stricter } });
    await queue.approve(1);
    await eventually(async () =>
      (await queue.cards[1].show()).job.steps.at(-1).summary.includes("changes the gates or their box"),
    );
    queue.release();
    await queue.cards[1].ends("done");
    expect(await gatesOf(queue.cards[1])).toEqual(["gate: test", "gate: test"]);
  });
});
