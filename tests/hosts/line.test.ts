import { expect, test } from "vitest";
import { engine } from "../support/factory.ts";
import { onBothHosts } from "../support/hosts.ts";
import { MANIFEST } from "../support/repository.ts";
import { isSample } from "../support/sample.ts";
import { eventually } from "../support/waiting.ts";

onBothHosts(
  "from a label to a closed issue",
  (world) => {
    const inProcess = test.runIf(engine === "in-process");

    inProcess("a manifest is proposed in one pull request, which a required check holds", async () => {
      const { name, repo, fetched } = await world.project({ files: { Makefile: "test:\n" } });
      const { committed, draft } = await world.factory.act("project.init", { name });
      const propose = (manifest, commit) =>
        world.factory.act("project.propose", { name, manifest, commit, replaces: committed.id });
      const edited = `${draft.text}review_mode: off\n`;
      await repo.protect({ checks: ["ci/test"] });
      await propose(draft.text);
      expect((await propose(edited)).proposal.text).toBe(edited);
      await expect(propose(edited, true)).rejects.toThrow();
      const pulls = await repo.pulls();
      expect([pulls.map(({ state }) => state), fetched().onDisk(MANIFEST)]).toEqual([
        ["open"],
        committed.text,
      ]);

      await repo.status(pulls[0].head, "ci/test", "success");
      expect((await propose(edited, true)).proposal).toBeNull();
      expect(fetched().onDisk(MANIFEST)).toBe(edited);
    });

    test("on a protected branch: pull request, red status, repair, comment, adjustment, merge", async () => {
      const shop = await world.project({
        manifest: { reviewers: ["@member", "nobody-at-all"] },
        agent: { repair: "echo mended >mended.txt", adjust: "echo HELLO >hello.txt" },
      });
      const { repo, agent } = shop;
      expect(shop.checks.filter(({ status }) => status === "failed")).toEqual([]);
      await repo.protect({ checks: ["ci/test"] });
      const card = await shop.card("Say hello", "Say it in hello.txt.");

      const first = await shop.watching(card);
      const [pull] = await repo.pulls();
      expect(pull).toMatchObject({ title: "Say hello", branch: first.branch, reviewers: ["member"] });
      expect(pull.body).toContain(`/issues/${card.id}`);
      await eventually(async () => (await repo.issue(card.id)).labels.includes("beeverforge:in-review"));
      await repo.status(first.head, "ci/test", "failure", {
        url: world.proxy.log("step 1 ok\nmended.txt is missing\n"),
      });

      const second = await shop.watching(card, first.head);
      expect(agent.prompt("repair")).toContain("mended.txt is missing");
      await repo.status(second.head, "ci/test", "success");
      await card.waitsOn("merge");
      const asked = await eventually(async () =>
        (await repo.comments(card.id)).find(({ body }) => body.includes("needs a person: merge")),
      );
      expect(asked.body).toContain(`${world.factory.url}/card?project=${shop.name}&id=${card.id}`);
      expect(asked.body).toContain(`beeverforge answer ${shop.name} ${card.id} adjust`);
      expect((await repo.issue(card.id)).labels.sort()).toEqual(["beeverforge", "beeverforge:needs-action"]);

      await repo.review(
        pull.number,
        { verdict: "comment", comments: [{ path: "hello.txt", line: 1, body: "Louder, please." }] },
        "member",
      );
      const third = await shop.watching(card, second.head);
      expect(agent.prompt("adjust")).toMatch(
        /member wrote on the pull request.*hello.txt, line 1.*Louder, please/s,
      );
      await repo.status(third.head, "ci/test", "success");
      await card.waitsOn("merge");
      await card.answer("merge");
      const job = await card.ends("done");

      const main = shop.fetched();
      expect([main.tip(), main.show("hello.txt"), main.show("mended.txt")]).toEqual([
        job.head,
        "HELLO",
        "mended",
      ]);
      expect(main.git("log", "--format=%s").split("\n")).toEqual([
        `Say hello (${world.sign}${pull.number})`,
        "Start",
      ]);
      expect(main.git("branch", "--remotes")).not.toContain("beeverforge/");
      await eventually(async () => (await repo.issue(card.id)).state === "closed");
      expect((await repo.issue(card.id)).labels).toEqual(["beeverforge:done"]);
      expect((await repo.pulls()).map(({ state }) => state)).toEqual(["merged"]);
      expect(agent.launches()).toEqual(["implement", "repair", "adjust"]);
      const comments = (await repo.comments(card.id)).map(({ body }) => body);
      expect(comments.filter((body) => body.includes("**BeeverForge:"))).toEqual([
        expect.stringContaining("Merged into main"),
      ]);
      expect(comments.filter((body) => body.includes("This needs a person"))).toEqual([]);
      expect(world.factory.output).not.toMatch(/error|warn/i);
    });

    inProcess(
      "a card that was gated ahead still needs the required check on the commit that lands",
      async () => {
        const shop = await world.project({
          agent: { implement: `touch "$(sed -n 's/^# Write //p' "$PROMPT")"` },
        });
        const { repo } = shop;
        await repo.protect({ checks: ["ci"] });
        const cards = [await shop.card("Write a"), await shop.card("Write b"), await shop.card("Write c")];
        const heads = [];
        for (const card of cards) heads.push((await shop.watching(card)).head);
        const gatesOf = async (card) => (await card.steps()).filter((name) => name.startsWith("gate"));
        const status = async (card) => (await card.show()).job.status;
        const [first, second, third] = cards;

        for (const head of heads) await repo.status(head, "ci", "success");
        for (const card of cards) await card.waitsOn("merge");
        await first.answer("merge");
        await first.ends("done");
        // The second card keeps its turn while it waits for CI on the base that it has taken in.
        await second.answer("merge");
        const updated = await shop.watching(second, heads[1]);
        await third.answer("merge");
        await eventually(async () => (await status(third)).includes("Its gates have passed on top of"));
        await repo.status(updated.head, "ci", "success");
        await second.ends("done");

        const landing = await shop.watching(third, heads[2]);
        await shop.polled();
        expect(await gatesOf(third)).toEqual(["gate: test", "gate: test (ahead)"]);
        expect(shop.fetched().show("c")).toBeNull();
        await repo.status(landing.head, "ci", "success");
        await third.ends("done");
        expect(shop.fetched().git("ls-tree", "--name-only", "main", "a", "b", "c")).toBe("a\nb\nc");
      },
    );

    test.runIf(engine === "in-process" && !(isSample && world.kind === "gitea"))(
      "ten cards, with a pair that conflicts and a pair that is red together, leave every commit green",
      async () => {
        const gate = "test ! -e left || test ! -e right || test -e peace";
        const shop = await world.project({
          manifest: { merge_policy: "auto", validate: { test: gate } },
          files: { "shared.txt": "start\n" },
          settings: { maxWaitingPullRequests: 10 },
          agent: {
            implement: `WORD=$(sed -n 's/^# Write //p' "$PROMPT")
          case $WORD in north|south) echo $WORD >shared.txt ;; *) echo $WORD >$WORD ;; esac
          hold all`,
            conflict: "printf 'north\\nsouth\\n' >shared.txt",
            repair: "touch peace",
          },
        });
        const words = ["north", "south", "left", "right", "a", "b", "c", "d", "e", "f"];
        const cards = [];
        for (const word of words) cards.push(await shop.card(`Write ${word}`));
        await eventually(() => shop.agent.launches().length === 4);
        await shop.polled();
        expect(shop.agent.launches()).toHaveLength(4);
        shop.agent.release("all");
        await eventually(async () => {
          const all = await world.factory.act("card.list", { project: shop.name });
          const busy = all.filter(({ job }) => !job?.outcome && !job?.wait);
          if (busy.length === 0) return true;
          throw new Error(busy.map(({ id, job }) => `Card ${id}: ${job?.status}`).join("\n"));
        }, 500_000);
        for (const card of cards) await card.ends("done");

        const main = shop.fetched();
        const commits = main.git("rev-list", "main").split("\n");
        expect(commits).toHaveLength(11);
        for (const commit of commits) {
          const files = main.git("ls-tree", "--name-only", commit).split("\n");
          expect(files.includes("left") && files.includes("right") && !files.includes("peace")).toBe(false);
          expect(main.show("shared.txt", commit)).not.toContain("<<<");
        }
        expect(main.show("shared.txt")).toBe("north\nsouth");
        for (const word of words.slice(2)) expect(main.show(word)).toBe(word);
        expect(
          shop.agent
            .launches()
            .filter((role) => role !== "implement")
            .sort(),
        ).toEqual(["conflict", "repair"]);
      },
    );
  },
  { slots: 4, alwaysBoth: true },
);
