import { join } from "node:path";
import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { onBothEngines } from "../support/factory.ts";
import { repositoryAt } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

const auto = { merge_policy: "auto" };
const approves = says({ verdict: "approve", criteria: [{ passed: true }] });
const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const entriesOf = async (card) => (await card.act("card.thread")).entries;
const say = (card, text) => card.act("card.say", { text });

/** A person's commit on a job's branch. */
function pushTo(factory, shop, branch, files) {
  const path = join(factory.dir, `${shop.name}-by-hand`);
  shop.repo.git("worktree", "add", "--quiet", path, branch);
  repositoryAt(path).commit(files);
  shop.repo.git("worktree", "remove", path);
}

onBothEngines("the thread", (factory) => {
  test.concurrent("a message interrupts a pass, which goes on with its files, and may undo its work", async () => {
    const shop = await factory.project({
      manifest: { ...auto, recovery_max_attempts: 0, review_mode: "advisory" },
      files: { ".gitignore": "cache\n" },
      agent: {
        implement: `case $N in
          1) echo 30 >timeout; echo warm >cache; echo "I chose 30"; hold first ;;
          2) rm timeout; hold second ;;
          *) cp cache limit; ${says({ summary: "Only the writer says this" })}
          ;; esac`,
        review: approves,
      },
    });
    const card = await shop.card("Add a timeout", "", false);
    expect((await say(card, "Mind the docs")).pending).toMatch(/when the card starts/);
    await card.act("card.move", { column: "todo" });
    await eventually(() => shop.agent.holding("first"));
    await say(card, "Undo that");
    await eventually(() => shop.agent.holding("second"));
    await say(card, "Call it limit");
    await card.ends("done");

    expect(shop.agent.launches()).toEqual(["implement", "implement", "implement", "review"]);
    expect([shop.repo.show("timeout"), shop.repo.show("limit")]).toEqual([null, "warm"]);
    expect(shop.agent.prompt("implement", 2)).toMatch(/Undo that/);
    expect(shop.agent.prompt("implement", 2)).toMatch(/I chose 30/);
    expect(shop.agent.prompt("review")).toMatch(/Mind the docs.*Undo that.*Call it limit/s);
    expect(shop.agent.prompt("review")).not.toContain("Only the writer says this");
    const delivered = {
      kind: "message",
      deliveredTo: "implement",
      deliveredAt: expect.any(String),
      pending: null,
    };
    expect(await entriesOf(card)).toMatchObject([delivered, delivered, delivered, { kind: "report" }]);

    const { key } = (await card.show()).job.steps.find(
      ({ hasPrompt, name }) => hasPrompt && name === "review",
    );
    expect((await card.act("card.prompt", { key })).prompt).toBe(shop.agent.prompt("review"));
    expect((await say(card, "One more thing")).pending).toMatch(/has ended.*kept/);
    expect((await entriesOf(card)).at(-1).text).toBe("One more thing");
  });

  test.concurrent("a message during the gates goes to the agent before anything merges, and a repair knows it", async () => {
    const shop = await factory.project({
      manifest: auto,
      agent: {
        implement: "echo 30 >timeout",
        adjust: "echo 60 >timeout; touch broken",
        repair: 'rm broken; grep -q "make it 60" "$PROMPT" || echo 30 >timeout',
      },
    });
    const gate = join(shop.agent.dir, "gate");
    shop.setManifest({
      ...auto,
      validate: {
        test: `if [ -e timeout ]; then echo 1 >${gate}.pid; until [ -e ${gate}.released ]; do sleep 0.1; done; fi; test ! -e broken`,
      },
    });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("gate"));
    await say(card, "make it 60");
    shop.agent.release("gate");
    await card.ends("done");
    expect([shop.agent.launches(), shop.repo.show("timeout")]).toEqual([
      ["implement", "adjust", "repair"],
      "60",
    ]);
  });

  test.concurrent("a question keeps the work, and a caveat outlasts a repair and holds the merge", async () => {
    const report = { summary: `Renamed it. ${token}`, caveats: ["This is a breaking change"] };
    const shop = await factory.project({
      manifest: auto,
      agent: {
        implement: `if [ $N = 1 ]; then touch begun; ${says({ question: "The tests want 30. Which is right?" })}
          else touch broken; ${says(report)}
          fi`,
        repair: `rm broken; ${says({ summary: "Mended it.", caveats: [] })}`,
      },
    });
    const card = await shop.card();
    const asked = await card.waitsOn("question");
    expect(asked).toMatchObject({
      hasWork: true,
      wait: { message: expect.stringContaining("Which is right?") },
    });
    expect(await factory.sql`select holds_slot from jobs where id = ${asked.id}`).toEqual([
      { holds_slot: false },
    ]);
    await expect(card.answer("resume")).rejects.toThrow(/needs an answer/);
    await card.answer("resume", { note: "The ticket is" });

    const job = await card.waitsOn("merge");
    expect(shop.agent.prompt("implement", 2)).toMatch(/Which is right\?.*The ticket is/s);
    expect(job.report).toMatchObject({
      summary: "Renamed it. [redacted]",
      updates: ["Mended it."],
      caveats: report.caveats,
    });
    expect(job.wait.message).toContain("This is a breaking change");
    expect(shop.repo.show("begun", job.branch)).toBe("");
    expect((await entriesOf(card)).map(({ kind }) => kind)).toEqual([
      "question",
      "message",
      "report",
      "report",
    ]);
  });

  test.concurrent.for([
    ['echo "Should it be 30 or 60?"', "question"],
    [says({ summary: "It is there already." }), "no_change"],
    [`touch a; echo '{"caveats": '`, "merge"],
  ])("an agent that ends with %j is run once, and the card waits on %s", async ([implement, cause]) => {
    const shop = await factory.project({ agent: { implement } });
    await (await shop.card()).waitsOn(cause);
    expect(shop.agent.launches()).toEqual(["implement"]);
  });

  test.concurrent("a repair that asks in plain words is not run again, and a refused request needs a person", async () => {
    const shop = await factory.project({
      manifest: { ...auto, review_mode: "advisory" },
      agent: {
        implement: "touch work broken",
        repair: 'if [ $N = 1 ]; then echo "May I delete it?"; else rm broken; fi',
        review: `[ $N = 2 ] || hold review; ${approves}`,
        adjust: says({ summary: "I would rather not." }),
      },
    });
    const card = await shop.card();
    await card.waitsOn("question");
    await card.answer("resume", { note: "Yes" });
    await eventually(() => shop.agent.holding("review"));
    await say(card, "Rename it");
    expect((await card.waitsOn("merge")).wait.message).toContain("asked for by: admin");
    expect(shop.agent.launches()).toEqual(["implement", "repair", "repair", "review", "adjust", "review"]);
  });

  test.concurrent("a question in the middle of a conflict keeps what was resolved", async () => {
    const shop = await factory.project({
      agent: {
        implement: "echo ours >a; echo ours >b",
        conflict: `if [ $N = 1 ]; then echo both >a; ${says({ question: "And b?" })}
          else echo theirs >b; fi`,
      },
    });
    const card = await shop.card();
    await card.waitsOn("merge");
    shop.repo.commit({ a: "theirs", b: "theirs" });
    await card.answer("merge");
    await card.waitsOn("question");
    await card.answer("resume", { note: "Take theirs" });
    const { branch } = await card.waitsOn("merge");
    expect([shop.repo.show("a", branch), shop.repo.show("b", branch)]).toEqual(["both", "theirs"]);
    expect(shop.agent.prompt("conflict", 2)).toContain("Take theirs");
  });

  test.concurrent("an edited ticket reaches the job at once, and is reviewed anew", async () => {
    const shop = await factory.project({
      manifest: { review_mode: "advisory" },
      agent: { review: approves },
    });
    const card = await shop.card("Say hello", "Criteria:\n- It says hello");
    await card.waitsOn("merge");
    await card.act("card.edit", { body: "Criteria:\n- It says goodbye" });
    expect((await card.waitsOn("merge")).criteria).toEqual(["It says goodbye"]);
    expect(shop.agent.launches()).toEqual(["implement", "review", "adjust", "review"]);
    expect(shop.agent.prompt("review", 2)).toContain("It says goodbye");
    expect((await entriesOf(card)).find(({ kind }) => kind === "edit")).toMatchObject({
      author: "admin",
      text: "- - It says hello\n+ - It says goodbye",
    });
  });

  test.concurrent("a split is sent back before any card is made, and the plan is edited before any code is", async () => {
    const children = [{ title: "First" }, { title: "Second" }];
    const shop = await factory.project({
      manifest: { plan_approval: "always", preflight: { enabled: true } },
      agent: {
        size: `if grep -q "Keep it whole" "$PROMPT"; then ${says({ verdict: "fit", plan: "Greet.", criteria: ["It greets"] })}
          else ${says({ verdict: "split", children })}
          fi`,
      },
    });
    const card = await shop.card();
    expect((await card.waitsOn("plan")).split).toMatchObject(children);
    await card.answer("adjust", { note: "Keep it whole" });
    expect(await card.waitsOn("plan")).toMatchObject({
      split: null,
      plan: "Greet.",
      criteria: ["It greets"],
    });
    expect([shop.agent.launches(), (await factory.act("card.list", { project: shop.name })).length]).toEqual([
      ["size", "size"],
      1,
    ]);

    await card.answer("continue", { input: { plan: "Greet loudly.", criteria: ["It shouts"] } });
    expect(await card.waitsOn("merge")).toMatchObject({ plan: "Greet loudly.", criteria: ["It shouts"] });
    expect(shop.agent.prompt("implement")).toContain("Greet loudly.");

    const other = await shop.card("Two things");
    await other.waitsOn("plan");
    await other.answer("continue", { input: { children: [{ title: "Mine" }, { title: "Second" }] } });
    const [first] = (await other.ends("split")).children;
    expect((await shop.at(first).show()).title).toBe("Mine");
  });

  test.concurrent.each([
    ["rewritten", "Greet loudly.", true],
    ["left as it was", "Greet softly.", false],
  ])("the reviewer gets a plan only if a person has rewritten it: %s", async (_, plan, isGiven) => {
    const shop = await factory.project({
      manifest: { plan_approval: "always", preflight: { enabled: true }, review_mode: "advisory" },
      agent: {
        size: says({ verdict: "fit", plan: "Greet softly." }),
        review: says({ verdict: "approve", criteria: [{ passed: true }] }),
      },
    });
    const card = await shop.card();
    await card.waitsOn("plan");
    await card.answer("continue", { input: { plan, criteria: ["It greets"] } });
    await card.waitsOn("merge");
    expect(shop.agent.prompt("review").includes(plan)).toBe(isGiven);
    expect(shop.agent.prompt("review")).not.toContain("Greet softly.");
  });

  test.concurrent("a ticket may ask for plan approval, and then gets a plan even without sizing", async () => {
    const shop = await factory.project({ agent: { plan: "echo Write hello.txt" } });
    const card = await shop.card("Say hello", "---\nplan_approval: always\n---\nPlease.");
    expect((await card.waitsOn("plan")).wait.message).toContain("Write hello.txt");
    await card.answer("continue");
    await card.waitsOn("merge");
    expect(shop.agent.launches()).toEqual(["plan", "implement"]);
  });

  test.concurrent("a person takes over, and no agent touches their commits unless they ask", async () => {
    const shop = await factory.project({
      manifest: { review_mode: "advisory" },
      agent: { implement: "echo half >work; hold work", adjust: "rm broken", review: approves },
    });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("work"));
    const { branch } = await card.act("card.take");
    expect(shop.repo.show("work", branch)).toBe("half");
    pushTo(factory, shop, branch, { work: "whole", broken: "" });
    await say(card, "I am on it");
    await card.answer("resume");
    await card.waitsOn("gates");
    expect(shop.agent.launches()).toEqual(["implement"]);

    await card.act("card.take");
    await card.answer("resume", { note: "Make it green" });
    await card.waitsOn("merge");
    expect(shop.agent.launches()).toEqual(["implement", "adjust", "review"]);
    expect(shop.agent.prompt("adjust")).toContain("Make it green");
    await card.answer("merge");
    await card.ends("done");
    expect(shop.repo.show("work")).toBe("whole");
    await expect(card.act("card.take")).rejects.toThrow(/no running job/);
  });

  test.concurrent.each([
    ["utf8", ""],
    ["latin1", ""],
    ["utf16le", "\ufeff"],
  ])("a secret in an attached text in %s does not enter the box", async (encoding, mark) => {
    const shop = await factory.project({
      agent: { implement: 'cp "$BEEVERFORGE_ATTACHMENTS/server.log" seen' },
    });
    const card = await shop.card("Mend it", "", false);
    const data = Buffer.from(`${mark}Café\nSent ${token}\nRefused`, encoding).toString("base64");
    await card.act("card.attach", { attachments: [{ name: "server.log", data }] });
    await card.act("card.move", { column: "todo" });
    const { branch } = await card.waitsOn("merge");
    expect(shop.repo.show("seen", branch)).toBe("Café\nSent [redacted]\nRefused");
  });

  test.concurrent("work with a secret is not pushed for a takeover", async () => {
    const shop = await factory.project({ agent: { implement: `echo ${token} >key; hold work` } });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("work"));
    await expect(card.act("card.take")).rejects.toThrow(/seems to hold a secret/);
    expect(shop.repo.branches()).toEqual(["main"]);
    await card.answer("push");
    const { branch } = await card.waitsOn("taken");
    expect(shop.repo.branches()).toContain(branch);
  });

  test.concurrent("a stopped card starts again from its earlier work, on today's base", async () => {
    const shop = await factory.project({
      manifest: auto,
      agent: { implement: "echo $N >>work; [ $N = 2 ] || hold work" },
    });
    const card = await shop.card();
    await eventually(() => shop.agent.holding("work"));
    await card.act("card.stop");
    await card.ends("stopped");
    expect((await say(card, "Finish it")).pending).toMatch(/next job gets it/);
    shop.repo.commit({ newer: "yes" });
    await card.act("card.restart");
    await card.ends("done");
    expect([shop.repo.show("work"), shop.repo.show("newer")]).toEqual(["1\n2", "yes"]);
    expect(shop.agent.prompt("implement", 2)).toContain("Finish it");
  });
});
