import { afterAll, expect, test } from "vitest";
import { says } from "../support/agent.ts";
import { startFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";

const factory = await startFactory();
afterAll(() => factory.stop());

const subjects = (repo, ...args) => repo.git("log", "--format=%s", ...args).split("\n");

test.concurrent("the agent is told the team's style, and a repair titles only its own commit", async () => {
  const shop = await factory.project({
    files: {
      ".commitlintrc.json": "{}",
      ".gitea/pull_request_template.md": "## What\n<!-- A hint. -->\n- [ ] Docs",
    },
    agent: {
      implement: `touch hello.txt broken\n${says({ title: "feat(greeting): say hello" })}`,
      repair: `[ $N = 1 ] && touch more || rm broken\n[ $N = 2 ] || exit 0\n${says({ title: "test: mend the gate [ci skip]", summary: "Mended." })}`,
    },
  });
  const { repo, agent } = shop;
  repo.commit({}, "fix(cart): round the total (#7)");
  repo.commit({}, "Merge branch 'side'");
  repo.git(
    "commit",
    "--allow-empty",
    "--author",
    "renovate[bot] <bot@example.test>",
    "--message",
    "Update x to v2",
  );
  const card = await shop.card("Greeting");
  const { branch, pullRequest } = await card.waitsOn("merge");

  expect(agent.prompt("implement")).toMatch(
    /\.commitlintrc\.json.*```\nfix\(cart\): round the total\nStart\n```/s,
  );
  expect(["implement", "repair"].map((role) => agent.prompt(role).includes("A hint."))).toEqual([
    true,
    false,
  ]);
  expect(subjects(repo, `main..${branch}`)).toEqual([
    "test: mend the gate [\u2060ci skip]",
    "feat(greeting): say hello",
    "feat(greeting): say hello",
  ]);
  expect(pullRequest.body).toMatch(/^## What\s+\*Summary, in the agent's words.*> Mended\.\s+- \[ \] Docs/s);
  expect(pullRequest.body).not.toContain("<");
  await card.answer("merge");
  await card.ends("done");
  expect(subjects(repo, "-1")).toEqual(["feat(greeting): say hello"]);

  const revert = shop.at((await card.act("card.revert")).id);
  await eventually(async () => (await revert.show()).job?.wait);
  expect(subjects(repo, "-1", (await revert.show()).job.branch)).toEqual([
    'Revert "feat(greeting): say hello"',
  ]);
});

test.concurrent("a person's edit of the card's title wins over the agent's", async () => {
  const shop = await factory.project({
    agent: {
      implement: `touch hello.txt\n${says({ title: "feat: say hello" })}`,
      adjust: `touch more\n${says({ title: "feat: say more" })}`,
    },
  });
  const card = await shop.card("Greeting");
  const { head } = await card.waitsOn("merge");
  await card.act("card.edit", { title: "fix(http): add a timeout" });
  await eventually(async () => (await card.waitsOn("merge")).head !== head);
  await card.answer("merge");
  await card.ends("done");
  expect(subjects(shop.repo, "-1")).toEqual(["fix(http): add a timeout"]);
});
