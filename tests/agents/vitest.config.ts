import { defineConfig } from "vitest/config";
import { withAgents } from "../../vitest.config.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: ["tests/agents/*.test.ts", ...withAgents],
    exclude:
      mode === "sample"
        ? [
            "tests/agents/{cards,floods,real-projects,spending,surroundings}.test.ts",
            "tests/sandbox/images.test.ts",
          ]
        : [],
    globalSetup: "tests/support/global-setup.ts",
    reporters: ["verbose"],
    maxWorkers: 2,
    maxConcurrency: 2,
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
}));
