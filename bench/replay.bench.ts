import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createAgent } from "../tests/support/agent.ts";
import { startFactory } from "../tests/support/factory.ts";
import { cardHandle } from "../tests/support/project.ts";
import { MANIFEST, repositoryAt } from "../tests/support/repository.ts";
import { eventually } from "../tests/support/waiting.ts";

// Replays a repository's own commits as jobs, and prints which of them needed a person.
// REPLAY_REPO is a clone, REPLAY_MANIFEST a manifest for it, and REPLAY_COMMITS the arguments for `git rev-list`.

const { REPLAY_REPO = "", REPLAY_MANIFEST = "", REPLAY_COMMITS = "-20 HEAD" } = process.env;
const HOUR_MS = 60 * 60_000;

/** A project whose main branch is the commit's parent, and whose agent makes that commit's change. */
async function replay(factory, commit) {
  const name = `at-${commit.slice(0, 8)}`;
  const path = join(factory.dir, name);
  execFileSync("git", ["clone", "--quiet", "--no-checkout", REPLAY_REPO, path]);
  const repo = repositoryAt(path);
  repo.git("remote", "remove", "origin");
  repo.git("checkout", "--quiet", "-B", "main", `${commit}^`);
  repo.commit({ [MANIFEST]: readFileSync(REPLAY_MANIFEST, "utf8") });
  const patch = join(factory.dir, `${name}.patch`);
  writeFileSync(
    patch,
    execFileSync("git", ["-C", path, "diff", "--binary", `${commit}^`, commit], { maxBuffer: 2 ** 30 }),
  );
  const { command } = createAgent(`${path}-agent`, { implement: `git apply '${patch}'` });
  await factory.act("project.add", { name, repo: path, box: "process", command, diagnosis: false });
  const title = repo.git("log", "-1", "--format=%s", commit);
  const card = cardHandle(
    factory,
    name,
    (await factory.act("card.create", { project: name, title, todo: true })).id,
  );
  const { wait } = await eventually(async () => {
    const { job } = await card.show();
    return (job?.wait || job?.outcome) && job;
  }, HOUR_MS);
  const reasons = wait?.message.split("\n").filter((line) => line.startsWith("- ")) ?? [];
  console.log([`${commit.slice(0, 8)} ${wait?.cause ?? "MERGED"}: ${title}`, ...reasons].join("\n    "));
  return wait?.cause ?? "merged alone";
}

test("real commits, replayed as jobs", { timeout: 12 * HOUR_MS }, async () => {
  expect(REPLAY_REPO && REPLAY_MANIFEST, "Set REPLAY_REPO and REPLAY_MANIFEST").toBeTruthy();
  const factory = await startFactory();
  onTestFinished(() => factory.stop());
  const commits = repositoryAt(REPLAY_REPO).git("rev-list", "--first-parent", ...REPLAY_COMMITS.split(" "));
  const counts = {};
  for (const commit of commits.split("\n")) {
    const outcome = await replay(factory, commit);
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  console.log(counts);
});
