import { defineConfig } from "vitest/config";
import { common } from "../../vitest.config.ts";

// A browser and a factory together keep a core busy.
export default defineConfig({ test: { ...common, maxWorkers: 2, include: ["tests/panel/*.test.ts"] } });
