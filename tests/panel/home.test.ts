import { describeWith } from "../support/components.ts";
import { aimTests } from "./aim.ts";
import { conversationTests } from "./conversations.ts";
import { overviewTests } from "./overview.ts";
import { sharedPanel } from "./panel.ts";
import { unsentTests } from "./unsent.ts";

describeWith(["chromium"], "home, answers and conversations", () => {
  const panel = sharedPanel();
  overviewTests(panel);
  aimTests(panel);
  unsentTests(panel);
  conversationTests(panel);
});
