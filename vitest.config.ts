import { defineConfig } from "vitest/config";

/** These run with `test:agents`, which keeps `npm test` within five minutes. */
export const inContainers = ["tests/sandbox/container.test.ts", "tests/sandbox/images.test.ts"];

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    exclude: [
      "**/node_modules/**",
      "tests/agents/**",
      "tests/compose/**",
      "tests/hosts/**",
      "tests/package/**",
      ...inContainers,
    ],
    globalSetup: "tests/support/global-setup.ts",
    // Most tests wait on other processes, so even two cores keep three workers busy.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
