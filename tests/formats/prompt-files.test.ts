import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { z } from "zod";
import { findAnswer } from "../../core/formats/answer.ts";
import { fill } from "../../core/formats/template.ts";

const files = ["functions/prompts/text", "roles/text"].flatMap((folder) =>
  readdirSync(folder).map((name) => join(folder, name)),
);

test.each(files)("an agent that echoes %s has given no answer", (file) => {
  // The one whole example is a proposal, which is only ever a part of an answer.
  const anyAnswer = z.looseObject({ action: z.undefined().optional() });
  expect(findAnswer(readFileSync(file, "utf8"), anyAnswer)).toBeNull();
});

test("a value is put into a prompt as it is, and a missing one is an error", () => {
  expect(fill("{{a}}\n\n{{b}}\n\nEnd\n", { a: "$& {{b}}", b: "" })).toBe("$& {{b}}\n\nEnd");
  expect(() => fill("{{a}}")).toThrow("{{a}}");
});
