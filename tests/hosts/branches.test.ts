import { expect, test } from "vitest";
import { onHost } from "../support/hosts.ts";

onHost("gitea", "other branches", (world) => {
  test("the issue's branch field decides where the pull request goes, also after it is open", async () => {
    const shop = await world.project();
    for (const name of ["release/1.x", "release/2.x"]) {
      shop.repo.clone.git("push", "--quiet", "origin", `${shop.fetched().tip()}:refs/heads/${name}`);
      shop.push(name, { "version.txt": name });
    }
    const number = await shop.repo.openIssue({ title: "Fix it" });
    await shop.repo.editIssue(number, { ref: "refs/heads/release/2.x" });
    await shop.repo.label(number, "beeverforge");
    const card = shop.at(number);
    expect((await card.waitsOn("merge")).baseBranch).toBe("release/2.x");

    await shop.repo.editIssue(number, { ref: "release/1.x" });
    await expect
      .poll(async () => (await card.show()).job.wait?.cause, { timeout: 120_000 })
      .toBe("base_branch");
    await card.answer("continue");
    await card.waitsOn("merge");
    await card.answer("merge");
    await card.ends("done");
    const clone = shop.fetched();
    const files = (branch) =>
      ["hello.txt", "version.txt"].map((name) => clone.show(name, `origin/${branch}`));
    expect(["release/1.x", "release/2.x", "main"].map(files)).toEqual([
      ["hello", "release/1.x"],
      [null, "release/2.x"],
      [null, null],
    ]);
  });
});
