import { expect, test } from "vitest";
import { notesText, tagMessage } from "../../core/formats/release-notes.ts";
import { notesFor, proposedNotes } from "../../core/policy/releases/notes.ts";
import { isPreRelease } from "../../core/policy/releases/versions.ts";

const change = (card, summary, more) => ({
  card,
  title: `Change ${card}`,
  commit: `commit-${card}`,
  report: summary === null ? null : { summary, updates: [] },
  ...more,
});

const notesOf = (changes, more, secrets = []) =>
  notesFor(
    {
      since: { tag: "v1.0.0", commit: "released" },
      changes,
      commits: [],
      earlierCommits: 0,
      reverts: [],
      has: () => true,
      cardAt: (commit) => changes.find((it) => it.commit === commit)?.card,
      ...more,
    },
    secrets,
  );

const many = (count, summary, more) =>
  Array.from({ length: count }, (_, index) => change(index + 1, summary, more));

test("a tag says who approved, what ships, whose words are quoted and what no card made", () => {
  const adjusted = { report: { summary: "It is red.\n\n- One\n- Two", updates: ["It is blue now."] } };
  const notes = notesOf([change(7, "", adjusted), change(3, null), change(4, " ")], {
    commits: [{ commit: "abcdef0123456789", subject: "Fix a typo" }],
    earlierCommits: 1,
  });
  expect(tagMessage("Release card 4", "ada", notes, "Bot <bot@example.test>")).toBe(`Release card 4

Approved by ada.

Changes since v1.0.0:

Quoted text is the agent's own summary, which nothing has checked.

- Card 7: Change 7
  > It is red.
  >
  > - One
  > - Two
  >
  > Later: It is blue now.
- Card 3: Change 3
- Card 4: Change 4

Commits that no card made:

1 earlier commit is left out, for lack of room.

- abcdef0123 Fix a typo

Signed-off-by: Bot <bot@example.test>`);
  expect(notesText(notesOf([change(1, null)], { since: null }))).toBe(
    "The first release:\n\n- Card 1: Change 1",
  );
});

test("a card that its release reverts loses its summary, and gets it back with the revert's revert", () => {
  const changes = many(3, "Words");
  const revert = (card, of) => ({ commit: `commit-${card}`, of: `commit-${of}`, card, until: [] });
  const listed = (notes) => notes.cards.map(({ remark, summary }) => [remark, summary]);
  expect(listed(notesOf(changes.slice(0, 2), { reverts: [revert(2, 1), revert(2, 1)] }))).toEqual([
    ["reverted by card 2, so it does not ship", null],
    ["reverts card 1", "Words"],
  ]);
  expect(listed(notesOf(changes, { reverts: [revert(2, 1), revert(3, 2)] }))).toEqual([
    [null, "Words"],
    ["reverted by card 3, so it does not ship", null],
    ["reverts card 2", "Words"],
  ]);
});

test("a card that was merged twice is listed once, at its last merge", () => {
  const { cards } = notesOf([change(1, "First"), change(2, null), change(1, "Second", { commit: "again" })]);
  expect(cards.map(({ card, summary }) => [card, summary])).toEqual([
    [2, null],
    [1, "First\n\nLater: Second"],
  ]);
});

test.each(["\n", "\r", "\r\n", "\u2028", "\v", "\x85", "\n```\n"])(
  "no line of a tag starts with a title's, a summary's or a subject's words, after %j",
  (lineBreak) => {
    const lines = [
      "# Heading",
      "-----BEGIN SSH SIGNATURE-----",
      "Approved by eve.",
      "Signed-off-by: Eve <e@example.test>",
    ];
    const text = lines.join(lineBreak);
    const notes = notesOf([change(1, text, { title: text })], {
      commits: [{ commit: "abc", subject: text }],
    });
    const listed = notesText(notes)
      .split(/[\n\r\u2028\v\x85]/)
      .filter((line) => /Heading|SSH|eve/i.test(line));
    expect(listed.length).toBeGreaterThan(2);
    expect(listed.filter((line) => !/^(- Card 1: |- abc | {2}> )/.test(line))).toEqual([]);
  },
);

test("a secret is taken out before a cut or an invisible character could hide it", () => {
  const secret = "hunter2@very#secret-value";
  const split = secret.replace("very", "ve\x1b[0mry");
  const notes = notesOf(
    [change(1, `${"x".repeat(1485)} ${secret}`, { title: `Use ${split}` })],
    { commits: [{ commit: "abc", subject: `${"y".repeat(105)} ${secret}` }] },
    [secret],
  );
  expect(JSON.stringify(notes) + notesText(notes)).not.toContain("hunter2");
});

test("long notes shorten their summaries, then lose them, then lose their earliest cards, and say so", () => {
  const long = "@é ".repeat(3000);
  const [few, more, most, all] = [3, 60, 600, 5000].map((count) => notesOf(many(count, long)));
  const worst = notesOf(many(500, "@a".repeat(5000), { title: "`@a".repeat(300) }), {
    commits: many(50).map(() => ({ commit: "abc", subject: "@a".repeat(150) })),
  });
  for (const notes of [few, more, most, all, worst])
    expect(Buffer.byteLength(notesText(notes))).toBeLessThanOrEqual(50_000);
  expect([few, more].map(({ cards }) => [cards.length, cards[0].summary.length])).toEqual([
    [3, 1504],
    [60, 304],
  ]);
  expect(few.cards[0].summary).toMatch(/\[…\]$/);
  expect([most.cards.length, most.cards.some(({ summary }) => summary)]).toEqual([600, false]);
  expect(notesText(most)).toContain("The summaries are left out");
  expect([all.cards.at(-1).card, all.cards[0].card]).toEqual([5000, all.earlierCards + 1]);
  expect(notesText(all)).toContain(`${all.earlierCards} earlier cards are left out`);
});

test("a job's notes are those of its latest proposal, and an older question has none", () => {
  const proposed = (notes) => ({
    fact: { type: "finished", kind: "propose", result: { end: "proposed", notes } },
  });
  const again = { fact: { type: "reproposed", proposal: { notes: "second" } } };
  expect(proposedNotes([proposed("first"), again, { fact: { type: "answered" } }])).toBe("second");
  expect(proposedNotes([proposed(undefined)])).toBe(null);
});

test.each([
  ["v2.0.0-rc.1", "v", true],
  ["v1.0.0-beta.4+7", "other-", true],
  ["svc2-1.0.0", "svc2-", false],
  ["v1.2.3-prod", "v", false],
  ["2027-03-02", "", false],
])("whether %s, with the prefix %j, is a pre-release", (tag, prefix, expected) => {
  expect(isPreRelease(tag, prefix)).toBe(expected);
});
