import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { findAnswer } from "../../core/formats/answer.ts";

const schema = z.object({ verdict: z.string() });

test.each([
  ['{"verdict":"a"}', "a"],
  ['Here:\n```json\n{\n  "verdict": "a"\n}\n```\nAsk if {anything} is "unclear}.', "a"],
  ['{"verdict":"draft"} On second thought: {"verdict":"a"} {"tokens":3}', "a"],
  ['An open { brace and " quote {"verdict":"} \\" { \\\\"}', '} " { \\'],
  ['{"verdict":"a","earlier":{"verdict":"inner"}}', "a"],
  ['{"answer":{"verdict":"a"}}', "a"],
])("the answer in %j is %j", (text, verdict) => {
  expect(findAnswer(text, schema)).toEqual({ verdict });
});

test.each([
  "",
  "}",
  "Looks good!",
  '{"verdict":1}',
  '{"verdict":"a"',
  "{verdict: 'a'}",
  '{"note":"{\\"verdict\\":\\"a\\"}"}',
])("%j has no answer", (text) => {
  expect(findAnswer(text, schema)).toBeNull();
});

test.each(["{", "}", "{}", '"}', '\\"}'])(
  "1 MB of %j has no answer, and hides none that follows it",
  (piece) => {
    const noise = piece.repeat(1_000_000 / piece.length);
    expect(findAnswer(noise, schema)).toBeNull();
    expect(findAnswer(`${noise}{"verdict":"a"}`, schema)).toEqual({ verdict: "a" });
  },
);

test("an answer is found amid any prose, whatever else it holds", () => {
  const indent = fc.constantFrom(0, 2);
  fc.assert(
    fc.property(
      fc.string(),
      fc.string(),
      fc.jsonValue(),
      indent,
      fc.string(),
      (before, verdict, more, width, after) => {
        const text = before + JSON.stringify({ verdict, more }, null, width) + after;
        expect(findAnswer(text, schema)).toEqual({ verdict });
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
