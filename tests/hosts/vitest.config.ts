import { defineConfig } from "vitest/config";
import main from "../../vitest.config.ts";

export default defineConfig({ test: { ...main.test, include: ["tests/hosts/**/*.test.ts"], exclude: [] } });
