import { describeWith } from "../support/components.ts";
import { accessTests } from "./access.ts";
import { boardTests } from "./board.ts";
import { draggingTests } from "./dragging.ts";
import { onboardingTests } from "./onboarding.ts";
import { sharedPanel } from "./panel.ts";
import { peopleTests } from "./people.ts";
import { roleTests } from "./roles.ts";

describeWith(["chromium"], "the panel's pages", () => {
  const panel = sharedPanel({ env: { DOCKER_HOST: `unix://${import.meta.dirname}/no-docker.sock` } });
  accessTests(panel);
  boardTests(panel);
  draggingTests(panel);
  onboardingTests(panel);
  peopleTests(panel);
  roleTests(panel);
});
