import { expect, test } from "vitest";
import { onBothEngines } from "../support/factory.ts";

onBothEngines("gates and the workspace", (factory) => {
  test.concurrent("a gate is red if an earlier line of it fails, or if only another gate's edits would pass it", async () => {
    const validate = {
      lines: "false\necho done",
      fix: "echo good >hello.txt; touch built",
      built: "test -e built",
      test: "grep good hello.txt",
    };
    const shop = await factory.project({ manifest: { validate, repair_max_attempts: 0 } });
    const card = await shop.card();
    await card.waitsOn("base_red");
    await card.answer("continue");
    const { gates } = await card.waitsOn("gates");
    expect(gates.map(({ passed }) => passed)).toEqual([false, true, true, false]);
  });

  test.concurrent("a setup fails at its first failing line", async () => {
    const shop = await factory.project({ manifest: { setup: "false\necho done" } });
    expect((await (await shop.card()).waitsOn("base_red")).hasWork).toBe(false);
  });

  test.concurrent("lines that setup or line-ending rules changed are not the agent's, and gates see the base branch", async () => {
    const shop = await factory.project({
      manifest: {
        setup: "sed s/db.prod/localhost/ config >new; mv new config",
        validate: { first: "git diff --name-only main origin/main", test: "grep localhost config" },
      },
      files: { config: "host=db.prod\na\nb\n", "run.bat": "echo\r\n" },
      agent: { implement: "echo c >>config" },
    });
    shop.repo.write({ ".gitattributes": "*.bat text eol=crlf\n" });
    shop.repo.git("add", ".gitattributes");
    shop.repo.git("commit", "--quiet", "--message=Rules");
    const { branch } = await (await shop.card()).waitsOn("merge");
    expect(shop.repo.git("diff", "--name-only", "main", branch)).toBe("config");
    expect(shop.repo.show("config", branch)).toBe("host=db.prod\na\nb\nc");
  });

  test.concurrent("a file that should be stored through a filter is not pushed without it", async () => {
    const shop = await factory.project({ files: { ".gitattributes": "*.txt filter=git-crypt\n" } });
    const card = await shop.card();
    expect((await card.waitsOn("secret")).wait.message).toContain(
      "hello.txt, which is not stored through its git-crypt filter",
    );
    expect(shop.repo.branches()).toEqual(["main"]);
    await card.answer("push");
    await card.waitsOn("merge");
  });
});
