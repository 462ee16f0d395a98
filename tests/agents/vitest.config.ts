import { defineConfig } from "vitest/config";
import { withAgents } from "../../vitest.config.ts";

export default defineConfig({
  test: {
    include: ["tests/agents/*.test.ts", ...withAgents],
    globalSetup: "tests/support/global-setup.ts",
    reporters: ["verbose"],
    maxWorkers: 2,
    maxConcurrency: 2,
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
