import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";

export function git(dir, ...args) {
  const settings = ["user.name=Tester", "user.email=tester@example.test", "safe.directory=*"];
  return execFileSync("git", ["-C", dir, ...settings.flatMap((setting) => ["-c", setting]), ...args], {
    encoding: "utf8",
    env: { PATH: process.env.PATH, GIT_OPTIONAL_LOCKS: "0" },
  }).trim();
}

export function commitAll(dir) {
  git(dir, "init", "--quiet", "--initial-branch=main");
  git(dir, "add", "--all");
  git(dir, "commit", "--quiet", "--message=Begin");
}

/** What a fresh clone would hold if everything in this checkout were committed. */
export function copyCheckout(to) {
  const files = git(".", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter(existsSync)) cpSync(file, join(to, file));
  commitAll(to);
}
