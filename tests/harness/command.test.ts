import { expect, test } from "vitest";
import { commandHarness } from "../../adapters/harness/command.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { readAll, request, runPass } from "./pass.ts";

const harnessFor = (command, more = {}) => commandHarness({ command, model: null, modelUrl: null, ...more });

test.each([null, " "])("the command %j is refused", (command) => {
  expect(() => harnessFor(command)).toThrow(Refusal);
});

test("the command learns its role and model, and gets no credential", () => {
  const harness = harnessFor("agent", { model: "large", modelUrl: "http://127.0.0.1:1" });
  expect(harness.credentials).toEqual([]);
  expect(harness.launch(request({ role: "repair" })).env).toEqual({
    BEEVERFORGE_ROLE: "repair",
    BEEVERFORGE_MODEL: "large",
    BEEVERFORGE_MODEL_URL: "http://127.0.0.1:1",
  });
  expect(harnessFor("agent").launch(request()).env).toEqual({ BEEVERFORGE_ROLE: "implement" });
});

test("stdout is the answer, and cost and turns are unknown", async () => {
  const { report } = await runPass(harnessFor("echo one; echo noise >&2; echo two"), request());
  expect(report).toEqual({ end: "finished", answer: "one\ntwo", costUsd: null, turns: null });
});

test("a missing program is given as the reason", async () => {
  const { report } = await runPass(harnessFor("no-such-agent"), request());
  expect(report).toMatchObject({ end: "unfinished", reason: expect.stringContaining("not in the box") });
});

test("only the last 1 MB is kept, starting at a whole word", () => {
  const lines = [
    ...Array(50_000).fill("ñandú ".repeat(15)),
    "x".repeat(3_000_000),
    ...Array(200_000).fill("ñandú"),
    "end",
  ];
  const { answer } = readAll(harnessFor("agent"), lines, 0).report;
  expect(Buffer.byteLength(answer)).toBeLessThanOrEqual(1024 * 1024);
  expect(Buffer.byteLength(answer)).toBeGreaterThan(1024 * 1024 - 20);
  expect([answer.slice(0, 6), answer.slice(-4)]).toEqual(["ñandú\n", "\nend"]);
});
