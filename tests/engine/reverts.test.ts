import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Mirror } from "../../adapters/git/mirror.ts";
import { revertIn } from "../../core/policy/releases/delivery.ts";
import { allReverts } from "../../functions/production/reverts.ts";
import { createRepository } from "../support/repository.ts";

const LOOP = "  for x in xs:\n    g(x)\n    return 1\n";
const files = {
  list: `${Array.from({ length: 30 }, (_, n) => `line ${n + 1}`).join("\n")}\n`,
  flags: "search:\n  enabled: false\nx: 1\ny: 2\nchat:\n  enabled: true\n",
  code: `def f(xs):\n${LOOP}\ndef h(xs):\n${LOOP}`,
  logo: "a\0b",
};

const HELP = `
  save() { git add --all; git commit --quiet --allow-empty --message "$1"; }
  edit() { sed "$2" "$1" >.edited; mv .edited "$1"; }
  undo() { git revert --no-commit -m 1 "\${2:-card}"; save "$1"; }
`;
const FIFTEEN = "edit list 's/line 15/fifteen/'";

/** Merges a card that makes `change`, lets people do `later`, and tells whether the card is reverted on main. */
async function isReverted(change, later, how = "--no-ff") {
  const dir = mkdtempSync(join(tmpdir(), "beeverforge-reverts-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const repo = createRepository(dir, files);
  repo.git("config", "user.name", "Tester");
  repo.git("config", "user.email", "tester@example.test");
  const script = `${HELP}
    git switch --quiet --create work; ${change}; save "The change

BeeverForge card 1, pass 2."
    git switch --quiet main; git merge --quiet ${how} --message "The card" work; git tag card
    ${later}`;
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null" };
  execFileSync("bash", ["--norc", "-ec", script], { cwd: dir, env, stdio: "pipe" });
  const commit = repo.tip("card");
  const reverts = await allReverts(new Mirror(join(dir, ".git")), [{ id: 1, commit }], [], [repo.tip()]);
  const onMain = repo.git("rev-list", "main");
  return revertIn((it) => onMain.includes(it), reverts, commit) !== undefined;
}

test.for([
  'Revert "The card" (#2)',
  "revert(list): fifteen",
  "Rolling back fifteen",
  "Backing out fifteen",
  "Fifteen broke prod, roll it back",
  "chore: ROLLBACK",
])("a card is reverted by its opposite with the message %s", async (message) => {
  expect(await isReverted(FIFTEEN, `undo '${message}'`)).toBe(true);
});

test.for([
  ["after an edit elsewhere in the file", FIFTEEN, "edit list 1d; save Edit; undo Undo"],
  ["after its file was moved", FIFTEEN, "git mv list moved; save Move; undo Undo"],
  ["if its new file has got a twin", "echo new >new", "cp new twin; save Twin; undo Undo"],
  [
    "if the file that it renamed has grown, and has twins",
    "mv list moved",
    "cp moved twin; cp moved twin2; echo more >>moved; save Edit; undo Undo",
  ],
  ["together with other changes", FIFTEEN, "echo why >notes; undo Revert"],
  [
    "if it only renamed a file, which has grown since",
    "mv list moved",
    "echo more >>moved; save Edit; undo Undo",
  ],
  ["if it only changed a mode", "chmod +x code", "undo Undo"],
  ["if it only changed a binary file", "printf 'a\\0c' >logo", "undo Undo"],
  ["if it only changed indentation", "edit code '4s/^  //'", "undo Undo"],
  ["commit by commit", `${FIFTEEN}; save First; echo new >new`, "git revert --no-edit card^1..card^2"],
  [
    "where only a merge says so",
    FIFTEEN,
    "git switch -c side; undo Oops; git switch main; git merge --no-ff --message Revert side",
  ],
  ["again, after it was reapplied", FIFTEEN, "undo Revert; undo Reapply HEAD; git revert --no-edit HEAD"],
])("a card is reverted %s", async ([, change, later]) => {
  expect(await isReverted(change, later)).toBe(true);
});

test.for([
  [
    "the opposite edit in another place",
    "edit flags 2s/false/true/",
    "edit flags 6s/true/false/; save 'Roll back chat'",
  ],
  [
    "the same edit in another place",
    "edit code '4s/^  //'",
    "edit code '9s/^  //'; save 'Found in the rollback'",
  ],
  [
    "a third version of its binary file",
    "printf 'a\\0c' >logo",
    "printf 'a\\0d' >logo; save 'Revert the colour'",
  ],
  ["a revert of a part", `${FIFTEEN}; echo new >new`, "rm new; save 'Revert a part'"],
  ["a move of its file", "echo new >new", "git mv new moved; save 'Undo the layout'"],
  ["later work that removes it", "echo new >new", "rm new; save 'Drop an undocumented file'"],
  [
    "a revert that its merge dropped",
    FIFTEEN,
    "git switch -c side; undo Revert; git switch main; git merge --strategy ours --message Merge side",
  ],
  ["a revert that is not merged", FIFTEEN, "git switch -c side; undo Revert; git switch main"],
  [
    "a revert that was reapplied without git's line",
    FIFTEEN,
    "git revert --no-edit -m 1 card; undo Reapply HEAD",
  ],
  [
    "a revert of two things, of which it was brought back",
    FIFTEEN,
    "rm flags; undo Revert; git cherry-pick --no-commit -m 1 card; save 'Reland fifteen'",
  ],
])("a card stands after %s", async ([, change, later]) => {
  expect(await isReverted(change, later)).toBe(false);
});

test.for([
  ["git revert --no-edit card", false],
  ["git revert --no-commit card; save 'Undo the second pass'", false],
  ["git revert --no-edit card card^", true],
  ["git revert --no-commit card card^; save 'Revert the card'", true],
])("a card that a rebase landed as two commits is reverted only as a whole: %s", async ([later, whole]) => {
  const twoPasses = `${FIFTEEN}; save "First\n\nBeeverForge card 1, pass 1."; edit list s/fifteen/XV/`;
  expect(await isReverted(twoPasses, later, "--ff-only")).toBe(whole);
});
