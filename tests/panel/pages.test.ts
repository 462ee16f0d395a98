import { describeWith } from "../support/components.ts";
import { accessTests } from "./access.ts";
import { boardTests } from "./board.ts";
import { usePanel } from "./panel.ts";

describeWith(["chromium"], "the panel's pages", () => {
  const panel = usePanel();
  accessTests(panel);
  boardTests(panel);
});
