import { defineConfig } from "vitest/config";
import { common } from "../../vitest.config.ts";

// These mostly wait for restarts, so several run side by side.
export default defineConfig({
  test: {
    ...common,
    include: ["tests/crash/*.test.ts"],
    maxConcurrency: 6,
    testTimeout: 1_800_000,
    disableConsoleIntercept: true,
  },
});
