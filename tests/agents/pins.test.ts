import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tools } from "../../sandbox/toolbox/tools.ts";

const { packages } = JSON.parse(readFileSync(new URL("package-lock.json", import.meta.url), "utf8"));

test.each(["linux-x64", "linux-arm64"])("the tests' packages are the toolbox's, on %s", (platform) => {
  const parts = ["codex", "kimi", "opencode", "rg"].flatMap((name) => tools[name].parts(platform));
  const locked = parts.map(
    ({ npmPackage, alias = npmPackage }) => packages[`node_modules/${alias}`]?.version,
  );
  expect(locked).toEqual(parts.map(({ version }) => version));
});

test("Kimi is refused on a system with musl, before anything is downloaded", () => {
  expect(() => tools.kimi.parts("linux-x64-musl")).toThrow("Alpine");
});
