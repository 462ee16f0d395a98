import { describeWith } from "../support/components.ts";
import { needsYouTests } from "./needs-you.ts";
import { sharedPanel } from "./panel.ts";
import { settingsTests } from "./settings.ts";

describeWith(["chromium"], "what needs a person, and the settings", () => {
  const panel = sharedPanel();
  needsYouTests(panel);
  settingsTests(panel);
});
