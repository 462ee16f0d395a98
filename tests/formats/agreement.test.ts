import { expect, test } from "vitest";
import { agrees } from "../../core/formats/agreement.ts";

test.for([
  "continue",
  "Approve.",
  "APPROVED",
  "lgtm!!",
  " Looks good\r\n",
  "go ahead",
  "Yes",
  "ok",
  "👍",
  "👍🏽",
  ":+1:",
  "> Plan\r\n> no\r\n\r\nLGTM",
])("%j only says yes", (reply) => expect(agrees(reply)).toBe(true));

test.for(["", "> LGTM", "yes, but rename it", "not ok", "LGTM\nAdd a test first", "approve?", "👎"])(
  "%j is more or less than a yes",
  (reply) => expect(agrees(reply)).toBe(false),
);
