import { expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { onBothHosts } from "../support/hosts.ts";
import { eventually } from "../support/waiting.ts";

const NOISY = "@member closes #1";
const live = /@member|#1\b/;

/** The forges' times are whole seconds. */
function nextSecond() {
  const second = () => Math.floor(Date.now() / 1000);
  const now = second();
  return eventually(() => second() > now);
}

/** Shell that sets `ID` to the newest entry of the prompt that has these words. */
const entryWith = (words) =>
  `ID=$(awk '/^### Entry /{ entry = $3 + 0 } /${words}/{ id = entry } END { print id }' "$PROMPT")`;

onBothHosts("talking with the agent", (world) => {
  const [onGithub, onGitea] = ["github", "gitea"].map((kind) => test.runIf(world.kind === kind));
  const having = (comments, words) => comments.filter(({ body }) => body.includes(words));
  const shown = (repo, number, words, count = 1) =>
    eventually(async () => having(await repo.comments(number), words)[count - 1]?.body);
  const threadOf = async (card) => (await card.act("card.thread")).entries;
  const heard = (card, words) =>
    eventually(async () => (await threadOf(card)).find(({ text }) => text.includes(words)));
  async function waitsAfter(card, cause, { wait }) {
    await eventually(async () => (await card.show()).job.wait?.id > wait.id);
    return card.waitsOn(cause);
  }

  test("on the issue, writers instruct, send a plan back, approve it and answer questions, but do not merge", async () => {
    const shop = await world.project({
      manifest: { plan_approval: "always", preflight: { enabled: true } },
      settings: { ignoreCommentsFrom: ["owner"] },
      agent: {
        size: `echo "{\\"verdict\\": \\"fit\\", \\"plan\\": \\"Plan $N. ${NOISY}\\"}"`,
        implement: `echo hello >hello.txt; if [ $N -le 2 ]; then\n${says({ question: "Which colour?" })}\nfi`,
        adjust: `${entryWith("^approve$")}
          echo "{\\"replies\\": [{\\"id\\": $ID, \\"text\\": \\"Merging is not mine to do.\\"}]}"`,
      },
    });
    const { repo, agent } = shop;
    const id = await repo.openIssue({ title: "Greet" }, "member");
    const card = shop.at(id);
    await repo.comment(id, "early-stranger<!-- hidden-words -->", "stranger");
    const swapped = await repo.comment(id, "Harmless.", "stranger");
    await repo.comment(id, "early-member", "member");
    await repo.comment(id, "ignored-program", "owner");
    await shop.polled();
    expect(world.proxy.requests(new RegExp(`${shop.name}/issues/${id}/comments`))).toEqual([]);
    await nextSecond();
    await repo.label(id, "beeverforge", "member");
    await repo.editComment(id, swapped, "swapped-words", "stranger");
    await repo.comment(id, "late-stranger", "stranger");

    const first = await card.waitsOn("plan");
    expect(agent.prompt("size")).toMatch(
      /not on the team.*early-stranger.*member wrote on the issue.*early-member/s,
    );
    const plan = await shown(repo, id, "Plan 1.");
    expect(plan).toContain("The agent proposes a plan, in its own words");
    expect(plan).not.toMatch(live);
    expect(plan).toContain(`${id} adjust --note TEXT`);
    await repo.comment(id, "LGTM", "stranger");
    await repo.comment(id, "Yes, but shorter.", "member");
    const second = await waitsAfter(card, "plan", first);
    expect(agent.prompt("size", 2)).toContain("Yes, but shorter.");
    await shown(repo, id, "Plan 2.");
    await repo.comment(id, "> Plan 2.\n\nLGTM!", "member");

    const asked = await waitsAfter(card, "question", second);
    await shown(repo, id, "Which colour?");
    // The second question has the same text, and the issue does not show it for a while.
    const mend = world.proxy.spoil(
      new RegExp(`^POST .*${shop.name}/issues/${id}/comments`),
      { status: 503 },
      Infinity,
    );
    await repo.comment(id, "Red.", "member");
    const again = await waitsAfter(card, "question", asked);
    await repo.comment(id, "Dark red, that is.", "member");
    mend();
    await shown(repo, id, "Which colour?", 2);
    await heard(card, "Dark red");
    expect((await card.show()).job.wait.id).toBe(again.wait.id);
    // The token's account is a writer like any other.
    await repo.comment(id, "Blue.", "factory");

    const ready = await waitsAfter(card, "merge", again);
    expect(await shown(repo, id, "needs a person: merge")).toContain("It never merges.");
    await repo.comment(id, "approve", "member");
    expect((await waitsAfter(card, "merge", ready)).merged).toBe(false);
    expect(await shown(repo, id, "Merging is not mine to do.")).toContain("The agent replies");
    await shop.polled();
    const messages = (await threadOf(card)).filter(({ kind }) => kind === "message");
    expect(messages.map(({ text, answers }) => [text, answers])).toEqual([
      ["early-member", undefined],
      ["Yes, but shorter.", "plan"],
      ["> Plan 2.\n\nLGTM!", "plan"],
      ["Red.", "question"],
      ["Dark red, that is.", undefined],
      ["Blue.", "question"],
      ["approve", undefined],
    ]);
    expect(agent.prompt("adjust")).not.toMatch(/hidden-words|swapped-words|late-stranger|ignored-program/);
    expect(agent.launches()).toEqual(["size", "size", "implement", "implement", "implement", "adjust"]);
  });

  test('"make it 60" outlasts a blocking review of "the timeout is 30", and is answered on its line', async () => {
    // Each of them wants the last number that its prompt names.
    const wanted = `WANTED=$(grep -oE '(timeout is|make it) [0-9]+' "$PROMPT" | tail -1 | grep -oE '[0-9]+')`;
    const findings = [
      { file: "timeout.txt", line: 1, severity: "minor", text: `No unit. ${NOISY}` },
      { file: "README.md", line: 1, severity: "minor", text: "Not documented." },
    ];
    const shop = await world.project({
      manifest: { review_mode: "blocking" },
      agent: {
        implement: `${wanted}; echo $WANTED >timeout.txt\n${says({ summary: `Set it. ${NOISY}`, caveats: ["Slow clients fail."] })}`,
        repair: `${wanted}; echo $WANTED >timeout.txt`,
        review: `${wanted}; if [ "$(cat timeout.txt)" != $WANTED ]; then\n${says({ verdict: "reject", criteria: [{ passed: false }] })}
elif [ $N = 1 ]; then\n${says({ verdict: "approve", criteria: [{ passed: true }], findings })}
else\n${says({ verdict: "approve", criteria: [{ passed: true }] })}\nfi`,
        adjust: `${wanted}; echo $WANTED >timeout.txt; grep -q "Why a file" "$PROMPT" || hold adjust
          ${entryWith("make it 60")}
          echo "{\\"summary\\": \\"Raised it.\\", \\"replies\\": [{\\"id\\": $ID, \\"text\\": \\"Doubled. ${NOISY}\\"}]}"`,
      },
    });
    const { repo, agent } = shop;
    const writing = new RegExp(`^POST .*${shop.name}/pulls/2/(reviews|comments)`);
    world.proxy.spoil(writing, "drop reply");
    const card = await shop.card("Time out", "## Acceptance criteria\n\n- the timeout is 30");
    const first = await card.waitsOn("merge");
    const [{ number, body }] = await repo.pulls();
    expect(body).toMatch(
      /Summary, in the agent's words.*Set it.*Caveats, in the agent's.*Slow clients fail/s,
    );
    expect(body).toMatch(
      /minor in timeout.txt, line 1: No unit.*minor in README.md, line 1: Not documented/s,
    );
    expect(body).not.toMatch(live);
    const [finding, ...others] = await repo.lineComments(number);
    expect([finding, others]).toMatchObject([
      { path: "timeout.txt", line: 1, body: expect.stringContaining("No unit.") },
      [],
    ]);

    world.proxy.spoil(writing, "drop reply");
    const comment = { path: "timeout.txt", line: 1, body: "make it 60", in_reply_to_id: finding.id };
    await repo.review(number, { verdict: "comment", comments: [comment] }, "member");
    await eventually(() => agent.holding("adjust"));
    // The pass never ends by itself, so this has to reach it while it runs.
    await repo.comment(number, "Why a file?", "member");
    const { branch } = await waitsAfter(card, "merge", first);
    expect(shop.fetched().git("show", `origin/${branch}:timeout.txt`)).toBe("60");
    expect(await heard(card, "make it 60")).toMatchObject({
      place: "timeout.txt, line 1",
      hunk: expect.stringContaining("+30"),
      url: expect.stringContaining(`/${number}`),
    });

    await shop.polled();
    const onLines = await repo.lineComments(number);
    expect(onLines).toHaveLength(3);
    const [reply] = having(onLines, "Doubled.");
    expect(reply).toMatchObject({
      path: "timeout.txt",
      line: 1,
      ...(world.kind === "github" && { in_reply_to_id: finding.id }),
    });
    expect(reply.body).toContain("The agent replies");
    expect(reply.body + finding.body).not.toMatch(live);
    expect(having(await repo.comments(number), "The agent")).toMatchObject([
      { body: expect.stringMatching(/worked on 1 comment\..*Raised it/s) },
    ]);
    expect((await repo.pulls())[0].body).toMatch(/Updates, in the agent's words.*Raised it/s);
    expect(agent.launches()).toEqual(["implement", "review", "adjust", "adjust", "review"]);
  });

  onGitea(
    "without an issue, a question shows on the pull request, and a refused line holds nothing up",
    async () => {
      const findings = [{ file: "hello.txt", line: 1, severity: "minor", text: "Too quiet." }];
      const shop = await world.project({
        manifest: { review_mode: "advisory" },
        settings: { tracker: "local" },
        agent: {
          review: says({ verdict: "approve", findings }),
          adjust: `${entryWith("Louder")}; if [ $N = 1 ]; then\n${says({ question: "How loud?" })}
else echo "{\\"replies\\": [{\\"id\\": $ID, \\"text\\": \\"It is loud enough.\\"}]}"; fi`,
        },
      });
      const { repo } = shop;
      const writing = new RegExp(`^POST .*${shop.name}/pulls/1/(reviews|comments)`);
      const mend = world.proxy.spoil(writing, { status: 422, body: "{}" }, Infinity);
      const card = shop.at(
        (await world.factory.act("card.create", { project: shop.name, title: "Hi", todo: true })).id,
      );
      const first = await card.waitsOn("merge");
      expect(world.proxy.requests(writing)).toHaveLength(1);
      await repo.review(
        1,
        { verdict: "comment", comments: [{ path: "hello.txt", line: 1, body: "Louder." }] },
        "member",
      );
      const asked = await waitsAfter(card, "question", first);
      expect(await shown(repo, 1, "How loud?")).toContain("The answer goes on the card");
      await repo.comment(1, "x".repeat(100_001), "member");
      expect((await heard(card, "xxx")).text).toMatch(/x\n\n\[The comment was cut here.*\]$/);

      // Writing on a line would send the draft of the token's owner along.
      mend();
      await repo.review(
        1,
        { verdict: "pending", body: "Draft", comments: [{ path: "hello.txt", line: 1, body: "Unsent." }] },
        "factory",
      );
      await card.answer("resume", { note: "As you like." });
      await waitsAfter(card, "merge", asked);
      expect(having(await repo.comments(1), "It is loud enough.")).toHaveLength(1);
      expect(await repo.lineComments(1)).toMatchObject([{ body: "Louder." }]);
    },
  );

  onGithub(
    "comments are read at the start of a card from the panel, after an upgrade, and just before a merge",
    async () => {
      const shop = await world.project({ agent: { adjust: "echo bye >hello.txt" } });
      const { repo, agent } = shop;
      const { sql } = world.factory;
      /** Polls then get no further than the list of pull requests. Gives the way to end that. */
      async function stopPolls() {
        const problem = async () =>
          (await sql`select problem from work where kind = 'poll' and key = ${shop.name}`)[0].problem;
        await eventually(async () => !(await problem()));
        const mend = world.proxy.spoil(
          new RegExp(`^GET .*${shop.name}/pulls\\?.*sort=updated`),
          { status: 503 },
          Infinity,
        );
        await eventually(problem);
        return mend;
      }
      const card = shop.at(await repo.openIssue({ title: "Greet" }));
      await repo.comment(card.id, "early-stranger", "stranger");
      await repo.comment(card.id, "early-member", "member");
      await eventually(() => card.show());
      await nextSecond();
      await card.act("card.move", { column: "todo" });
      const first = await card.waitsOn("merge");
      expect(agent.prompt("implement")).toMatch(/early-stranger.*early-member/s);

      const mend = await stopPolls();
      await repo.comment(card.id, "Thanks!", "member");
      // This is how a version that read no comments has left the row.
      await sql`update issues set comments_at = null where project = ${shop.name}`;
      mend();
      await heard(card, "Thanks!");
      expect((await card.show()).job.wait.id).toBe(first.wait.id);

      await stopPolls();
      await repo.comment(card.id, "Wait, say bye.", "member");
      await card.answer("merge");
      expect((await waitsAfter(card, "merge", first)).merged).toBe(false);
      expect(agent.prompt("adjust")).toMatch(/Thanks!.*Wait, say bye/s);
      expect(having(await repo.comments(card.id), "The agent worked on 1 comment.")).toHaveLength(1);
    },
  );
});
