import { expect, test } from "vitest";
import { parseTicket } from "../../core/formats/tickets/ticket.ts";

const remarking = (...parts) => parts.map((part) => expect.stringContaining(part));

test.each([
  [
    "| # | Criterion | Done |\n|---|:--|--:|\n| 1 | It adds up | [ ] |\n| 2 | `a \\| b` works | ✅ |",
    ["It adds up", "`a | b` works"],
  ],
  ["ID | Criteria | Status\n--- | --- | ---\nAC-1 | It adds up | To do\nAC-2 | TBD |", ["It adds up"]],
  ["| Criteria |\n|---|\n| Goal: fast |\n| Small |", ["Goal: fast", "Small"]],
  ["| **Request** | Status |\n|-|-|\n| No token | 401 |", ["Request: No token; Status: 401"]],
  [
    "| Given | When | Then |\n|-|-|-|\n| a cart | I pay | then it is empty |",
    ["Given a cart When I pay then it is empty"],
  ],
  ["||No||Criterion||\n|1|It adds up|\n|2|It is fast|", ["It adds up", "It is fast"]],
  ["- a\n\n| Criterion |\n|-|\n| b |\n\n- c", ["a", "b", "c"]],
  [
    "- It costs:\n\n| Zone | Price |\n|-|-|\n| A | 1 |\n| B | 2 |\n- b",
    ["It costs: Zone: A; Price: 1. Zone: B; Price: 2", "b"],
  ],
  [
    "Scenario: A\nGiven <n>\nThen z\nExamples:\n| n |\n|-|\n| 1 |",
    ["Scenario: A Given <n> Then z Examples: | n | |-| | 1 |"],
  ],
])("the table %j gives %j", (table, criteria) => {
  expect(parseTicket(`## Acceptance criteria\n\n${table}`)).toMatchObject({ criteria, remarks: [] });
});

const done =
  "## Definition of Done\n- [ ] Deployed to staging\n- [ ] Board updated\n- [ ] Released files are signed\n";

test.each([
  [
    `## Acceptance criteria\n- a\n\n${done}`,
    ["a"],
    ['Done ("Deployed to staging" and 2 more) is passed over'],
  ],
  [`${done}\n## Completion criteria\n- a`, ["a"], ["is passed over"]],
  ["## Acceptance criteria\n- a\n\n**Team DoD**\n- Tests added", ["a"], ["is passed over"]],
  [done, ["Released files are signed"], ['"Deployed to staging" is no criterion', '"Board updated"']],
  ["## Acceptance criteria\n- Merged by an admin, it is logged", ["Merged by an admin, it is logged"], []],
  ["## Acceptance criteria\n- a\n\nIt is also fast.", ["a"], ['"It is also fast." is no criterion']],
  ["## Requirements\n- a", [], ['"Requirements" is not read as criteria']],
  ["## Search criteria\n- a", [], ['"Search criteria" is not read']],
  ["Acceptance criteria for this are unclear\n- a", [], []],
  ["## Details\n| # | Criteria |\n|-|-|\n| 1 | a |\n\n| Host |\n|-|\n| b |", ["a"], []],
])("%j has the criteria %j and remarks on %j", (body, criteria, remarks) => {
  expect(parseTicket(body)).toMatchObject({ criteria, remarks: remarking(...remarks) });
});

const own = "https://git.example.com/team/shop/issues/";
const other = "https://git.example.com/team/shop-api/issues/";
const home = { project: "shop", issueLink: own };

test.each([
  [`Blocked by ${own}3`, [3], []],
  [`This is blocked by <${own}3#issuecomment-9>, ${own.toUpperCase()}4/ and #5.`, [3, 4, 5], []],
  [`**Blocked by:** [the login](${own}3)`, [3], []],
  [`## Blocked by\n- [ ] ${own}3\n- team/shop#4`, [3, 4], []],
  [`---\nblocked_by: [${own}3, "${other}4"]\n---`, [3], [`${other}4`]],
  [`| Field | Value |\n|-|-|\n| Blocked by | ${own}3 |`, [3], []],
  ["Depends on https://factory.example.com/card?project=shop&id=3", [3], []],
  ["Depends on https://factory.example.com/card?project=hats&id=3", [], ["project=hats"]],
  [`Blocked by ${other}3 and #4`, [4], [`"${other}3" is no issue of this project`]],
  [`Blocked by [#3](${other}3)`, [], [`${other}3`]],
  ["Blocked by https://elsewhere.example.com/team/shop/issues/3", [], ["elsewhere"]],
  ["Blocked by https://git.example.com/team/shop/pulls/3", [], ["pulls/3"]],
  ["Blocked by other/shop#3, #4", [4], ["other/shop#3"]],
  ["Blocked by the login work", [], ["is not read as a dependency"]],
  ["We think it depends on #3", [], ["is not read as a dependency"]],
  ["## Dependencies\n- Postgres 15\n- The login (#3)", [], ['"The login (#3)"']],
  ["Blocked by: none\n\nThe price depends on the zone.", [], []],
])("%j depends on %j and remarks on %j", (body, dependsOn, remarks) => {
  expect(parseTicket(body, "", home)).toMatchObject({ dependsOn, remarks: remarking(...remarks) });
});

test("a link gives an issue's reference, and without a project it is only remarked on", () => {
  const issueLink = "https://tracker.example.com/acme/issue/";
  const body = `Blocked by ${issueLink}ENG-12/add-a-login`;
  expect(parseTicket(body, "", { project: "shop", issueLink }).dependsOnIssues).toEqual(["ENG-12"]);
  expect(parseTicket(body)).toMatchObject({
    dependsOnIssues: [],
    remarks: remarking("only if it is an issue"),
  });
});

test.each([
  ["Base branch: release/1.x", "sets no base branch"],
  ["### Target branch\n\nrelease/1.x", "sets no base branch"],
  ["---\nbranch: release/1.x\n---", "sets no base branch"],
  ["---\nbase_branch:\n  release/1.x\n---", "sets no base branch"],
  ["Waiting on #3", "not read as a dependency"],
  ["## Acceptance criteria\n- It adds up\n- Deployed to production", "no review of the code"],
  ["## Acceptance criteria\n<table><tr><td>a</td></tr><tr><td>b</td></tr></table>", "is one criterion"],
  ["---\nbase_branch: release/1.x\n---\nBase branch: release/1.x"],
])("%j is remarked on as it has to be", (body, ...remarks) => {
  expect(parseTicket(body).remarks).toEqual(remarking(...remarks));
});

test("there are at most eleven remarks", () => {
  const links = Array.from({ length: 30 }, (_, index) => other + index);
  expect(parseTicket(`Blocked by ${links.join(" ")}`, "", home).remarks.slice(10)).toEqual(
    remarking("20 more"),
  );
});
