import { expect, test } from "vitest";
import { asQuestion, readReport } from "../../core/formats/report.ts";
import { planApprovalOf } from "../../core/formats/tickets/ticket.ts";

const read = (answer) => readReport(answer, (text) => text.replaceAll("hunter2", "[redacted]"));

test.each([
  [
    '{"summary": "It adds up.", "caveats": ["The API\\nchanges"]}',
    { summary: "It adds up.", caveats: ["The API changes"] },
  ],
  [
    'I am done.\n```json\n{"caveats": ["Slow"], "question": null}\n```',
    { summary: "I am done.", caveats: ["Slow"], question: null },
  ],
  ['{"summary": "s", "caveats": ["None.", " ", "N/A"], "question": ""}', { caveats: [], question: null }],
  ['{"question": "Which one?", "mood": "fine"}', { question: "Which one?", caveats: null }],
  ['{"replies": [{"id": 12, "text": "No."}]}', { replies: [{ id: "12", text: "No." }] }],
  ['{"summary": "\\u0068unter2 \\u001b[2Jgone"}', { summary: "[redacted] gone" }],
])("the report %j is read", (answer, report) => {
  expect(read(answer)).toMatchObject({ ...report, plain: false });
});

test.each([
  "All done.",
  '{"summary": "cut off',
  '{"summary": "s", "caveats": 3}',
  'The file now has {"title": "Shop", "private": true}',
  "[]",
])("%j is a plain summary", (answer) => {
  expect(read(answer)).toMatchObject({ summary: answer, caveats: null, question: null, plain: true });
});

test.each([
  '{"caveats": ["The API changes"], "replies": "none"}',
  '{"summary": "s", "caveats": "The API changes"}',
])("the caveat in the malformed report %j counts", (answer) => {
  expect(read(answer)).toMatchObject({ summary: answer, caveats: ["The API changes"], plain: true });
});

test("long words are cut, and their end is kept", () => {
  expect(read(`${"x".repeat(1e6)} The end.`).summary).toMatch(/^…x{3991} The end\.$/);
});

test.each([
  ["I looked.\n\nShould it be 30 or 60?", true],
  ["Which do you want?\n\n- 30\n- 60", true],
  ["Is it 60? Tell me, and I go on.", true],
  ["Why was it slow? The cache.\n\nNothing is left to do.", false],
  ["It already uses a?.b", false],
])("whether %j asks a question", (answer, asks) => {
  expect(asQuestion(read(answer)).question).toBe(asks ? answer : null);
});

test.each([
  ["---\nplan_approval: always\n---\nText", "always"],
  ['\ufeff---\r\nPlan-Approval: "Never" # small\r\n---\r\n', "never"],
  ["---\nplan_approval: allways\n---", "always"],
  ["---\nplan_approval:\n---", null],
  ["plan_approval: never", null],
])("the ticket %j asks for plan approval: %s", (body, wanted) => {
  expect(planApprovalOf(body)).toBe(wanted);
});
