import { expect, test } from "vitest";
import { readJunit } from "../../core/formats/junit.ts";
import { baseTestsObjection } from "../../core/policy/gates/base-tests.ts";
import { lostTests } from "../../core/policy/gates/test-reports.ts";

const report = `<?xml version="1.0" encoding="utf-8"?>
<testsuites>
  <testsuite name="cart"><testsuite name="totals">
    <testcase classname="cart" name="a &amp; b"><system-out>\x1b[31m&#27; is no failure</system-out></testcase>
    <testcase name="b"><failure message="1 != 2"><![CDATA[at <cart>]]></failure></testcase>
  </testsuite></testsuite>
  <testcase classname="test" name="c"><skipped/></testcase>
  <testcase classname="Cart" name="d" status="notrun"/>
  <testcase name="e"><flakyFailure message="once"/></testcase>
</testsuites>
`;

test("a report gives each test with its suites, however it was saved", () => {
  const cases = [
    { name: "cart > totals > a & b", status: "passed", message: "" },
    { name: "cart > totals > b", status: "failed", message: "1 != 2\nat <cart>" },
    { name: "c", status: "skipped", message: "" },
    { name: "Cart > d", status: "skipped", message: "" },
    { name: "e", status: "passed", message: "" },
  ];
  expect(readJunit(report)).toEqual(cases);
  expect(readJunit(`\uFEFF${report.replaceAll("\n", "\r\n")}`)).toEqual(cases);
});

test("a report that breaks off anywhere is none", () => {
  for (let end = 0; end < report.trimEnd().length; end++) expect(readJunit(report.slice(0, end))).toBeNull();
  expect(readJunit("<html><testsuite/></html>")).toBeNull();
});

const passing = (...names) => names.map((name) => ({ name, status: "passed" }));

test.each([
  ["one of two with the same name is gone", ["adds", "adds"], ["adds"], ["adds"]],
  ["another takes its place", ["rounds up"], ["prints a receipt"], ["rounds up"]],
  ["its name is corrected", ["cart > adds up totls"], ["cart > adds up totals"], []],
  ["it moves to another suite", ["cart > adds"], ["sums > adds"], []],
  ["two become one", ["adds item 1", "adds item 2"], ["adds item 3"], ["adds item 2"]],
])("of the base's tests, if %s", (_, before, after, missing) => {
  expect(lostTests(passing(...before), passing(...after), passing(...before))).toEqual({
    missing,
    skipped: [],
  });
});

test("a new name counts only if the old test passed on the new code", () => {
  expect(lostTests(passing("adds totls"), passing("adds totals"), []).missing).toEqual(["adds totls"]);
});

test.each([
  [[], undefined, false],
  [["a.test.js"], { ran: 3, failed: 0, failures: [] }, false],
  [["a.test.js"], { ran: 3, failed: 1, failures: [{ name: "adds" }] }, true],
  [["a.test.js"], undefined, true],
])(
  "a missed limit on coverage, with %j altered and the report %j, holds the merge: %s",
  (altered, tests, held) => {
    const detail =
      "it exited with status 1.\nERROR: Coverage for lines (80%) does not meet global threshold (100%)";
    const gates = [{ name: "test", blocking: true, floor: true }];
    const withBaseTests = [{ ...gates[0], status: "failed", detail, tests }];
    expect(baseTestsObjection("main", { baseTests: { altered } }, gates, { withBaseTests }) !== null).toBe(
      held,
    );
  },
);
