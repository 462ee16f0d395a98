import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { claudeCodeHarness } from "../../adapters/harness/claude-code.ts";
import { commandHarness } from "../../adapters/harness/command.ts";
import { commandSchema } from "../../core/contracts/box.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { dummyKey, readAll, request, runPass, scratch, scriptedModel } from "./pass.ts";

/** Each gives a harness whose agent runs a shell command or gives an answer, and the prompt that it got. */
const agents = {
  async claude_code({ run, answer }) {
    const pass = { run: run ? [run] : [], answer };
    const model = await scriptedModel({ implement: pass, review: pass });
    const harness = claudeCodeHarness({ command: null, model: null, modelUrl: model.url });
    return { harness, received: () => model.prompts("implement")[0] };
  },
  async command({ run, answer }) {
    const prompt = join(scratch(), "prompt");
    const command = `cat > '${prompt}'; ${run ?? ":"}; echo 'Here it is: ${JSON.stringify(answer ?? {})}'`;
    const harness = commandHarness({ command, model: null, modelUrl: null });
    return { harness, received: () => readFileSync(prompt, "utf8") };
  },
};

describe.each(Object.entries(agents))("the %s harness", (_, agent) => {
  test("an agent edits the workspace, and what it prints about rate limits is only text", async () => {
    const { harness } = await agent({ run: "echo hello > hello.txt; echo 429 rate limit" });
    const pass = await runPass(harness, request());
    expect(pass.report.end).toBe("finished");
    expect(readFileSync(join(pass.workspace, "hello.txt"), "utf8")).toBe("hello\n");
    expect(pass.transcript).toMatch(/^ *429 rate limit$/m);
    expect(readAll(harness, pass.lines, pass.exitCode).report).toEqual(pass.report);
  });

  test("a verdict can be found in the answer", async () => {
    const schema = z.object({ verdict: z.enum(["approve", "reject"]), note: z.string().nullable() });
    const answer = { verdict: "reject", note: null };
    const { harness } = await agent({ answer });
    const answerSchema = z.toJSONSchema(schema);
    const { report } = await runPass(harness, request({ role: "review", readOnly: true, answerSchema }));
    expect(report.end).toBe("finished");
    expect(findAnswer(report.answer, schema)).toEqual(answer);
  });

  test("a 200 KB prompt arrives whole", async () => {
    const prompt = `Role: implement\n${"a line with $(quotes) 'and' \"ñ\" in it\n".repeat(5500)}The end.`;
    const { harness, received } = await agent({});
    await runPass(harness, request({ prompt }));
    expect(prompt.length).toBeGreaterThan(200 * 1000);
    expect(received().includes(prompt)).toBe(true);
  });

  test("an agent that is stopped is unfinished, at an unknown cost", async () => {
    const { harness } = await agent({ run: "echo working; sleep 2" });
    const pass = await runPass(harness, request(), { stopWhen: (line) => line.includes("working") });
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
});
