import { defineConfig } from "vitest/config";
import { common } from "../../vitest.config.ts";

export default defineConfig(({ mode }) => ({
  test: {
    ...common,
    include: ["tests/hosts/**/*.test.ts"],
    exclude: mode === "sample" ? ["tests/hosts/{board,faults,gitea,github,protection,review}.test.ts"] : [],
  },
}));
