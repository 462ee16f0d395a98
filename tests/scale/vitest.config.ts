import { defineConfig } from "vitest/config";
import { common } from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...common,
    include: ["tests/scale/*.test.ts"],
    testTimeout: 3_600_000,
    disableConsoleIntercept: true,
  },
});
