import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/compose/*.test.ts"],
    reporters: ["verbose"],
    testTimeout: 600_000,
    hookTimeout: 900_000,
  },
});
