import { expect, test } from "vitest";
import { progressText } from "../../functions/issues/issue-text.ts";

test.for([
  ["done", "delivered", true],
  ["done", "rolled_back", false],
  ["done", "reverted", false],
  ["skipped", "merged", false],
  ["skipped", "delivered", true],
])("an issue whose job is %s and whose card is %s has Deliver ticked: %s", ([outcome, state, ticked]) => {
  const job = {
    activity: { outcome },
    pull: {},
    stage: "promote",
    merged: true,
    promotion: { release: null },
    spend: {},
  };
  const card = { column: "done", delivery: { state, release: null, revert: null } };
  expect(progressText(card, {}, job, "")).toContain(
    `- ✓ Pull request and merge\n- ${ticked ? "✓ " : ""}Deliver`,
  );
});
