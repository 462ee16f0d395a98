import { describeWith } from "../support/components.ts";
import { answerTests } from "./answers.ts";
import { usePanel } from "./panel.ts";
import { recordTests } from "./records.ts";

describeWith(["chromium"], "a card in the panel", () => {
  const panel = usePanel();
  answerTests(panel);
  recordTests(panel);
});
