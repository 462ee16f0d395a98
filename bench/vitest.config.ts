import { defineConfig } from "vitest/config";
import { common } from "../vitest.config.ts";

export default defineConfig({
  test: { ...common, include: ["bench/*.bench.ts"], disableConsoleIntercept: true, maxWorkers: 1 },
});
