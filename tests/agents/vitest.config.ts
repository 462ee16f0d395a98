import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/agents/*.test.ts"],
    globalSetup: "tests/support/global-setup.ts",
    reporters: ["verbose"],
    maxWorkers: 2,
    maxConcurrency: 2,
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
