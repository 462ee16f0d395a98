import { expect, test } from "vitest";
import { findingSchema } from "../../core/contracts/jobs/verdicts.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { reviewAnswerSchema } from "../../core/formats/findings.ts";

function read(findings) {
  const review = findAnswer(JSON.stringify({ verdict: "approve", findings }), reviewAnswerSchema);
  return review.findings.map((it) => Object.values(findingSchema.parse(it)));
}

test.each([
  [{ file: "a.js", line: 3, severity: "blocker", text: "Leaks" }, ["a.js", 3, "blocker", "Leaks"]],
  [{ file: "./a.js", severity: "Critical", message: "Leaks" }, ["a.js", null, "blocker", "Leaks"]],
  [{ path: "a.js", line: "12-14", severity: "high", description: "Slow" }, ["a.js", 12, "major", "Slow"]],
  [{ file_path: "a.js", lineNumber: "L7", level: "low", comment: "Name" }, ["a.js", 7, "minor", "Name"]],
  [
    { location: "a.js:9:2", severity: "nit", title: "Typo", fix: "Add a t" },
    ["a.js", 9, "minor", "Typo\nAdd a t"],
  ],
  [{ file: null, line: 0, severity: "non-blocking", text: "Docs" }, ["", null, "minor", "Docs"]],
  [{ file: "a.js", line: -1, severity: "odd", worry: "Races" }, ["a.js", null, "major", "worry: Races"]],
  [{ severity: "blocker" }, ["", null, "blocker", "The reviewer did not say what is wrong."]],
  ["It has no test", ["", null, "major", "It has no test"]],
])("the finding %j is kept", (given, finding) => {
  expect(read([null, given, {}])).toEqual([finding]);
  expect(read(given)).toEqual([finding]);
});

test("a flood of findings keeps its blocker and counts the rest, and a long one is cut", () => {
  const nits = Array(300).fill({ severity: "nit", text: "Name" });
  const findings = read([...nits, { severity: "blocker", text: "x".repeat(9000) }]);
  expect(findings[0]).toEqual(["", null, "blocker", `${"x".repeat(4000)} […]`]);
  expect(findings.slice(200)).toEqual([
    ["", null, "minor", "101 more findings are only in the review's log."],
  ]);
  expect(read(null)).toEqual([]);
});
