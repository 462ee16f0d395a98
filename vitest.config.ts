import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

/** These run with `test:agents`, which keeps `npm test` within five minutes. */
export const withAgents = [
  "tests/e2e/claude-code.test.ts",
  "tests/e2e/spending.test.ts",
  "tests/harness/claude-code-cli.test.ts",
  "tests/sandbox/container.test.ts",
  "tests/sandbox/images.test.ts",
];

/** These run with `test:long`, for the same reason. */
const long = [
  "tests/cli/up.test.ts",
  "tests/{addons,operating,trust}/*.test.ts",
  "tests/e2e/{agents,blame,git,product,production,release-properties,releases,restarts,tech-lead,wake-ups}.test.ts",
  "tests/sandbox/service.test.ts",
];

const apart = ["**/node_modules/**", "tests/{agents,compose,crash,hosts,package,panel,scale}/**"];

export const common = {
  globalSetup: "tests/support/global-setup.ts",
  // Most tests wait on other processes, so even two cores keep three workers busy.
  maxWorkers: 3,
  // These only keep a broken test from hanging.
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

export default defineConfig(({ mode }) => ({
  // What an add-on's author imports, from the build.
  resolve: {
    alias: {
      "beeverforge/addon": resolve("dist/addon.js"),
      "beeverforge/conformance": resolve("dist/conformance/index.js"),
    },
  },
  test: {
    ...common,
    include: mode === "long" ? long : ["tests/**/*.test.ts"],
    exclude: mode === "test" ? [...apart, ...withAgents, ...long] : apart,
  },
}));
