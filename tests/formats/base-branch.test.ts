import { expect, test } from "vitest";
import { baseBranchesOf, baseBranchNote, withBaseBranch } from "../../core/formats/tickets/base-branch.ts";
import { parseTicket, planApprovalOf } from "../../core/formats/tickets/ticket.ts";

test.each([
  "---\nbase_branch: release/1.x\n---\nFix it",
  "\ufeff---\r\nbase_branch: release/1.x\r\n---\r\n",
  '\n---\ntitle: Fix\nBase-Branch : "release/1.x"  # for the old line\n---',
  "---\nbaseBranch: 'refs/heads/release/1.x'\n---",
  "---\ntarget_branch:\u00a0“release/1.x”\n---",
  "---\nbase: `release/1.x`\n---",
])("a ticket names its base branch as people type it: %j", (body) => {
  expect(baseBranchesOf(body)).toEqual(["release/1.x"]);
});

test.each([
  "base_branch: release/1.x",
  "---\nbase_branch:\n---",
  "---\nbase_branch: null\n---",
  "---\nbase_branch: # none\n---",
  "---\ndatabase: postgres\nbase_url: /shop\n---",
  "Use this:\n\n```\n---\nbase_branch: release/1.x\n---\n```",
])("it names none in %j", (body) => {
  expect(baseBranchesOf(body)).toEqual([]);
});

test.each(["release/1.x", "1.10", "null", "fix/#12", "größe"])(
  "%s is added once, and the rest stays",
  (branch) => {
    const body = withBaseBranch("---\r\nplan_approval: always\r\n---\r\nCriteria:\r\n- It adds up", branch);
    expect([baseBranchesOf(body), planApprovalOf(body)]).toEqual([[branch], "always"]);
    expect(parseTicket(body).criteria).toEqual(["It adds up"]);
    expect(withBaseBranch(body, branch)).toBe(body);
  },
);

test("two base branches are remarked on", () => {
  expect(baseBranchNote(withBaseBranch(withBaseBranch("", "a"), "b"))).toBe(
    "It names the base branches a and b. Keep one.",
  );
});
