import { expect, test } from "vitest";
import { failureInWords } from "../../roles/failures.ts";

test.each([
  [
    'API Error: 400 {"type":"error","error":{"type":"invalid_request_error","message":"No model \\"small\\"."},"request_id":"r1"}',
    'No model "small".',
  ],
  ["it ran past its time limit\n    at main (agent.js:3:1)\n{ code: 7 }", "It ran past its time limit"],
  [
    'The model\'s vendor refused KEY: 401 {"error": {"message": "Invalid key"}}\nReplace it with "beeverforge credential set KEY".',
    'The model\'s vendor refused KEY: Invalid key\nReplace it with "beeverforge credential set KEY".',
  ],
])("a role's failure is told with its cause and remedy, and nothing raw: %s", (problem, told) =>
  expect(failureInWords(problem)).toBe(told),
);
