import fc from "fast-check";
import { expect, test } from "vitest";
import { resolveDependencies } from "../../core/policy/board/dependencies.ts";
import { linkCards } from "../../core/policy/board/links.ts";

const plain = {
  dependsOn: [],
  dependsOnIssues: [],
  parent: null,
  merged: false,
  reverted: false,
  archived: false,
};
const resolved = (cards, issues = []) =>
  resolveDependencies(
    linkCards(
      cards.map((card, index) => ({ ...plain, id: index + 1, ...card })),
      issues,
    ),
  );

/** The rules, with no thought for time: each card has its own search through the whole board. */
function plainly(cards, start) {
  const at = (id) => cards[id - 1];
  const parts = (id) => cards.flatMap(({ parent }, index) => (parent === id ? index + 1 : []));
  const isMerged = (id) =>
    (at(id)?.merged && !at(id).reverted) || (parts(id).length > 0 && parts(id).every(isMerged));
  const names = (ids, joiner = ", ") => ids.map((id) => `#${id}`).join(joiner);
  const open = at(start).dependsOn.filter((id) => !isMerged(id));
  const unknown = open.filter((id) => !at(id));
  if (unknown.length > 0)
    return `It depends on ${names(unknown)}, which ${unknown.length > 1 ? "are" : "is"} not on this board.`;
  if (open.length === 0) return null;
  const missing = [...new Set(open.flatMap((id) => (parts(id).length > 0 ? parts(id) : id)))].filter(
    (id) => !isMerged(id),
  );
  const reverted = missing.filter((id) => at(id).reverted);
  if (reverted.length > 0)
    return `It depends on ${names(reverted)}, which ${reverted.length > 1 ? "are" : "is"} reverted.`;
  const archived = missing.filter((id) => at(id).archived);
  if (archived.length > 0) return `It waits for ${names(archived)}, which`;
  const ways = new Map([[start, [start]]]);
  for (const [id, way] of ways)
    for (const next of [...(at(id)?.dependsOn ?? []), ...parts(id)]) {
      if (next === start) return `It is in a dependency cycle: ${names([...way, start], " → ")}.`;
      if (!ways.has(next) && !isMerged(next)) ways.set(next, [...way, next]);
    }
  return `It waits for ${names(missing)} to be merged.`;
}

const seldom = fc.nat(7).map((n) => n === 7);
/** The cards 1 and 2 may have been split. One number is that of no card. */
const boards = fc.integer({ min: 3, max: 40 }).chain((count) =>
  fc
    .array(
      fc.record({
        dependsOn: fc.uniqueArray(fc.integer({ min: 1, max: count + 1 }), { maxLength: 3 }),
        parent: fc.constantFrom(1, 2, ...Array(12).fill(null)),
        merged: seldom,
        reverted: seldom,
        archived: seldom,
      }),
      { minLength: count, maxLength: count },
    )
    .map((cards) => cards.map((card, index) => (index < 2 ? { ...card, parent: null } : card))),
);

test("on any board, a waiting card is given the reason that a search of its own finds", () => {
  const reached = new Set();
  fc.assert(
    fc.property(fc.noBias(boards), (cards) => {
      const { blockedBy } = resolved(cards);
      for (const [index, { merged }] of cards.entries()) {
        if (merged || cards.some(({ parent }) => parent === index + 1)) continue;
        const reason = plainly(cards, index + 1);
        expect(blockedBy(index + 1)?.slice(0, reason?.length) ?? null).toBe(reason);
        reached.add(reason?.match(/not on|reverted|cycle|be merged|which$/)[0]);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(reached).toEqual(new Set(["not on", "reverted", "cycle", "be merged", "which", undefined]));
});

const LAST = 20_000;
test.each([
  ["a chain", (n) => (n === 1 ? [] : [n - 1]), "It waits for #1 to be merged."],
  ["a chain from the bottom", (n) => (n === LAST ? [] : [n + 1]), "It waits for #3 to be merged."],
  ["a cycle", (n) => [(n % LAST) + 1], "cycle: #2 → #3 → … → #2."],
  ["a short cycle within a long one", (n) => (n === 3 ? [4, 2] : [(n % LAST) + 1]), "cycle: #2 → #3 → #2."],
])("%s is resolved, though it is longer than the call stack is deep", (_, others, reason) => {
  const { blockedBy } = resolved(
    Array.from({ length: LAST }, (_, index) => ({ dependsOn: others(index + 1) })),
  );
  expect(blockedBy(2)).toContain(reason);
});

test("keys and the tracker's links lead to cards, in any case, and a link to a closed issue does not", () => {
  const issue = (card, more) => ({
    card,
    reference: `Eng-${card}0`,
    open: true,
    blockedBy: [],
    closedBlockers: [],
    ...more,
  });
  const { dependsOn, blockedBy } = resolved(
    [
      { dependsOn: [3], dependsOnIssues: ["ENG-30", "ENG-20", "UTF-8"] },
      {},
      { dependsOnIssues: ["ENG-7"] },
      {},
      {},
    ],
    [
      issue(1, { blockedBy: ["eng-40", "ENG-50"] }),
      issue(2, { blockedBy: ["OPS-1", "OPS-2"], closedBlockers: ["OPS-1"] }),
      issue(3),
      issue(4),
      issue(5, { open: false }),
    ],
  );
  expect(dependsOn(1)).toEqual([3, 2, 4]);
  expect(blockedBy(1)).toBe("It waits for Eng-30, Eng-20, Eng-40 to be merged.");
  expect(blockedBy(2)).toContain("Its issue is blocked by OPS-2.");
  expect(blockedBy(3)).toContain("ENG-7, which is not on this board");
});
