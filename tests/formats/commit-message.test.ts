import { expect, test } from "vitest";
import { cardsIn, commitMessage } from "../../core/formats/commit-message.ts";
import { identityIn } from "../../core/formats/git-identity.ts";
import { landingSubject } from "../../core/formats/pulls/title.ts";
import {
  filled,
  isTaken,
  manifestBranch,
  patternProblem,
  slugOf,
  unblocked,
} from "../../core/policy/branch-names.ts";

test("a body is wrapped within commitlint's limit, and loses nothing", () => {
  const body = `${"Some words. ".repeat(20)}${"x".repeat(150)}`;
  const message = commitMessage("fix: a", body, { card: 7 });
  expect(message.split("\n").filter((line) => line.length > 100)).toEqual([]);
  expect(message.replace(/\s/g, "")).toContain(body.replace(/\s/g, ""));
  expect(cardsIn(message)).toEqual([7]);
});

test.each([
  ["Zoë O'Neil <zoe@example.test>", "Zoë O'Neil <zoe@example.test>"],
  ["[skip ci] fixes #3 @all <eve@example.test>", "skip ci fixes 3 all <eve@example.test>"],
  [`${"Long ".repeat(30)}<long@example.test>`, "long <long@example.test>"],
  ["Eve\nSigned-off-by: Ada <ada@example.test>", undefined],
  ["Eve <#3@example.test>", undefined],
])("the co-author %j is credited as %j", (coAuthor, credited) => {
  expect(commitMessage("fix: a", "", { coAuthor }).split("\n\nCo-authored-by: ")[1]).toBe(credited);
});

test.each(["bot@example.test", "<bot@example.test>", "Bot <bot>", "... <a@b>", "Bot <a@b> <c@d>"])(
  "%j is no author",
  (text) => {
    expect(identityIn(text)).toBeNull();
  },
);

test.each([
  ["feat(ui)!: Don't crash on “Größe”", "dont-crash-on-gro-e"],
  ["注文を直す", "change"],
  ["Add a page that lists all the orders of the last month", "add-a-page-that-lists-all-the-orders-of"],
  ["x".repeat(50), "x".repeat(40)],
])("the title %j has the slug %j", (title, slug) => {
  expect(slugOf(title)).toBe(slug);
});

test.each([
  "{slug}",
  "a/{number}",
  "-{card}",
  "a b/{card}",
  "a//{card}",
  "{card}.lock",
  "a..{card}",
  "{card}/",
  "refs/heads/{card}",
])("the pattern %j is refused", (pattern) => {
  expect(patternProblem(pattern)).not.toBeNull();
});

test("a name is one that git can have beside the other branches", () => {
  expect(filled("fix/{issue}-{slug}", { issue: "web/app#12", slug: "a" })).toBe("fix/web_app_12-a");
  expect(unblocked("team/fix/12", ["Team", "team-fix", "team/other"])).toBe("team-fix-12");
  expect([isTaken("fix/1", ["fix/1/more"]), isTaken("fix/1", ["fix/12"])]).toEqual([true, false]);
  expect(manifestBranch("chore/{card}-{slug}")).toBe("chore/manifest");
});

test("a pull request's number is left out where it would make the subject too long", () => {
  const [fits, full] = [94, 95].map((length) => "fix: ".padEnd(length, "a"));
  expect([landingSubject(fits, 12), landingSubject(full, 12)]).toEqual([`${fits} (#12)`, full]);
});
