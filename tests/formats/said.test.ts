import { expect, test } from "vitest";
import { renderSaid } from "../../cli/render-thread.ts";

const said = (report) =>
  renderSaid(
    { job: { report: { title: null, summary: "", updates: [], caveats: [], ...report } } },
    { entries: [], attachments: [] },
  );

test("a card shows the agent's report only if that says something", () => {
  expect(said({})).toBe("");
  expect(said({ caveats: ["It is slow"] })).toMatch(/The agent's report.*It is slow/s);
});
