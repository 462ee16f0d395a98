import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { commandSchema } from "../../core/contracts/boxes/box.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { dummyKey, readAll, request, runPass } from "../support/passes.ts";

/**
 * `agent({ run, answer })` gives a `harness` whose scripted model runs that shell command or gives that answer.
 * `received()` is the prompt that the model got, and `programs` the folder of its CLI.
 */
export function harnessConformance(agent) {
  test("an agent edits the workspace, and what it prints about rate limits is only text", async () => {
    const { harness, programs } = await agent({ run: "echo hello > hello.txt; echo 429 rate limit" });
    const pass = await runPass(harness, request(), { programs });
    expect(pass.report.end).toBe("finished");
    expect(readFileSync(join(pass.workspace, "hello.txt"), "utf8")).toBe("hello\n");
    expect(pass.transcript).toMatch(/^ *429 rate limit$/m);
    expect(readAll(harness, pass.lines, pass.exitCode).report).toEqual(pass.report);
  });

  test("a verdict can be found in the answer", async () => {
    const schema = z.object({ verdict: z.enum(["approve", "reject"]), note: z.string().nullable() });
    const answer = { verdict: "reject", note: null };
    const { harness, programs } = await agent({ answer });
    const answerSchema = z.toJSONSchema(schema);
    const { report } = await runPass(harness, request({ role: "review", readOnly: true, answerSchema }), {
      programs,
    });
    expect(report.end).toBe("finished");
    expect(findAnswer(report.answer, schema)).toEqual(answer);
  });

  test("a 200 KB prompt arrives whole", async () => {
    const prompt = `Role: implement\n${"a line with $(quotes) 'and' \"ñ\" in it\n".repeat(5500)}The end.`;
    const { harness, programs, received } = await agent({});
    await runPass(harness, request({ prompt }), { programs });
    expect(prompt.length).toBeGreaterThan(200 * 1000);
    expect(received().includes(prompt)).toBe(true);
  });

  test("an agent that is stopped is unfinished, at an unknown cost", async () => {
    const { harness, programs } = await agent({ run: "echo working; sleep 2" });
    const pass = await runPass(harness, request(), {
      programs,
      stopWhen: (line) => line.includes("working"),
    });
    expect(pass.report).toMatchObject({ end: "unfinished", costUsd: null });
    expect(pass.concluded).toBe(false);
  });

  test("neither the prompt nor the credential is in the argument list", async () => {
    const { harness } = await agent({});
    const launch = harness.launch(request());
    expect(commandSchema.pick({ argv: true, stdin: true, env: true }).parse(launch)).toEqual(launch);
    expect(launch.argv.join(" ")).not.toContain("Do the work");
    expect(launch.argv.join(" ")).not.toContain(dummyKey.value);
  });

  test("no output makes a crashed agent finished, or the reader throw", async () => {
    const { harness } = await agent({});
    const type = fc.constantFrom("system", "assistant", "user", "result", "rate_limit_event");
    const event = fc.record({ type, message: fc.record({ content: fc.jsonValue() }) }).map(JSON.stringify);
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.string(), fc.json(), event)), (lines) => {
        expect(readAll(harness, lines, 1).report.end).toBe("unfinished");
      }),
      { seed: 1, numRuns: 50 },
    );
  });
}
