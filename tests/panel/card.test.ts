import { describeWith } from "../support/components.ts";
import { answerTests } from "./answers.ts";
import { diffTests } from "./diffs.ts";
import { sharedPanel } from "./panel.ts";
import { recordTests } from "./records.ts";

describeWith(["chromium"], "a card in the panel", () => {
  const panel = sharedPanel();
  answerTests(panel);
  diffTests(panel);
  recordTests(panel);
});
