import { expect, test } from "vitest";
import { flowByDay, flowOf, involvementOf } from "../../core/policy/board/insights.ts";
import { daysUpTo } from "../../core/policy/spending/allowance.ts";

const plain = {
  startedAt: 0,
  mergedAt: 1000,
  jobs: 1,
  answers: [],
  adjusted: false,
  waived: false,
  byFactory: true,
};

test.each([
  ["automatic", {}],
  ["approved", { answers: ["merge", "merge"] }],
  ["approved", { byFactory: false }],
  ["helped", { answers: ["resume"] }],
  ["helped", { answers: ["merge"], waived: true }],
  ["helped", { adjusted: true }],
  ["helped", { pushedTo: true }],
  ["helped", { jobs: 2 }],
])("a merge counts as %s with %j", (involvement, merge) => {
  expect(involvementOf({ ...plain, ...merge })).toBe(involvement);
});

test("lead times are ranked as numbers, the median is the middle, and the 90th percentile is a time that some card took", () => {
  const merges = [100, 9, 20, 3, 1000, 5, 7, 30, 2, 50].map((seconds) => ({
    ...plain,
    mergedAt: seconds * 1000,
  }));
  expect(flowOf(merges)).toMatchObject({ leadMedianSeconds: 14.5, leadP90Seconds: 100 });
  const medianOf = (...seconds) =>
    flowOf(seconds.map((it) => ({ ...plain, mergedAt: it * 1000 }))).leadMedianSeconds;
  expect([medianOf(12, 78), medianOf(12), medianOf(78, 1, 12)]).toEqual([45, 12, 12]);
});

test("a merge belongs to its day in UTC, and a day without one has no lead time", () => {
  const days = daysUpTo(Date.parse("2028-03-01T00:00:01Z"), 3);
  const merge = { ...plain, mergedAt: Date.parse("2028-02-29T23:59:59Z") };
  expect(flowByDay([merge], days)).toMatchObject([
    { day: "2028-02-28", merged: 0, leadMedianSeconds: null },
    { day: "2028-02-29", merged: 1 },
    { day: "2028-03-01", merged: 0 },
  ]);
});
