import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    exclude: [
      "tests/node_modules/**",
      "**/node_modules/**",
      "tests/agents/**",
      "tests/compose/**",
      "tests/hosts/**",
      "tests/package/**",
    ],
    globalSetup: "tests/support/global-setup.ts",
    // Most tests wait on other processes, so even two cores keep three workers busy.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
