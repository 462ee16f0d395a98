import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { claudeCodeHarness } from "../../adapters/harness/claude-code.ts";
import { lineRedactor } from "../../core/policy/secrets/secrets.ts";
import { readAll, request } from "./pass.ts";

const harness = claudeCodeHarness({ command: null, model: null, modelUrl: null });

/** Output of Claude Code 2.1.358 against a scripted model. */
const recordings = new URL("recordings/", import.meta.url);
const recorded = (name) =>
  readFileSync(new URL(`${name}.jsonl`, recordings), "utf8")
    .trimEnd()
    .split("\n");

const saying = (text) => expect.stringContaining(text);
const expected = {
  success: [0, { end: "finished", answer: "Done.", costUsd: 0.005, turns: 2 }],
  readonly: [0, { end: "finished", answer: "Done.", turns: 3 }],
  resume: [0, { end: "finished", answer: "Resumed." }],
  schema: [0, { end: "finished", answer: '{"verdict":"ok"}' }],
  "schema-ignored": [0, { end: "finished", answer: "Done." }],
  "schema-invalid": [
    1,
    { end: "unfinished", reason: saying("structured output"), answer: "", costUsd: 0.0125 },
  ],
  "resume-unknown": [1, { end: "unfinished", reason: saying("No conversation") }],
  sigterm: [143, { end: "unfinished", reason: saying("143"), costUsd: null, turns: 1 }],
  "max-turns": [1, { end: "over_budget", reason: saying("turns"), costUsd: 0.005 }],
  "max-budget": [1, { end: "over_budget", reason: saying("budget") }],
  "401-capped": [1, { end: "unauthorized", reason: saying("Invalid API key"), answer: "" }],
  credit: [1, { end: "unauthorized", reason: saying("Credit balance") }],
  "429-capped": [1, { end: "limited", resetsAt: null }],
  "429-long": [1, { end: "limited", resetsAt: null }],
  "usage-limit": [1, { end: "limited", resetsAt: null }],
  "usage-limit-subscription": [1, { end: "limited", resetsAt: 1798183406000 }],
  "500-capped": [1, { end: "outage" }],
  "refused-capped": [1, { end: "outage", reason: saying("Connection refused") }],
};

const message = (type, ...content) => JSON.stringify({ type, message: { content } });
const toolResult = (content) => message("user", { type: "tool_result", content });

test.each(readdirSync(recordings).map((file) => file.replace(".jsonl", "")))(
  "the recording %s is understood",
  (name) => {
    const [exitCode, report] = expected[name];
    expect(readAll(harness, recorded(name), exitCode).report).toMatchObject(report);
  },
);

test("the transcript has the agent's text, a line per tool call and short results", () => {
  expect(readAll(harness, recorded("max-turns"), 1).transcript.split("\n")).toEqual([
    "Model: claude-sonnet-5-6",
    "> Bash: echo 1",
    "  1",
    "> Bash: echo 2",
    "  2",
    "Reached maximum number of turns (2)",
  ]);
  const call = message("assistant", { type: "tool_use", name: "Bash", input: { command: "cd a\nmake" } });
  const lines = [call, toolResult([{ type: "text", text: "ok\n".repeat(5000) }, { type: "image" }])];
  expect(readAll(harness, lines, 0).transcript).toBe(`> Bash: cd a make\n${"  ok\n".repeat(6)}  […]`);
});

test("a cut never falls inside a word", () => {
  const word = `word-${"Ab1".repeat(12)}`;
  for (let padding = 240; padding < 620; padding++) {
    const text = `${"-".repeat(padding)} ${word} tail`;
    const call = message("assistant", { type: "tool_use", name: "Bash", input: { command: text } });
    expect(readAll(harness, [call, toolResult(text)], 0).transcript.replaceAll(word, "")).not.toContain("w");
  }
});

test("an agent that gives its result and lingers has finished", () => {
  expect(readAll(harness, recorded("success"), null)).toMatchObject({
    concluded: true,
    report: { end: "finished" },
  });
});

test("exit 0 without a result is unfinished", () => {
  expect(readAll(harness, recorded("sigterm"), 0)).toMatchObject({
    concluded: false,
    report: { end: "unfinished" },
  });
});

test("events quoted by a tool or by the agent are not believed", () => {
  const quoted = recorded("usage-limit-subscription").slice(1).join("\n");
  const lines = [toolResult(quoted), message("assistant", { type: "text", text: quoted })];
  expect(readAll(harness, lines, 1)).toMatchObject({ concluded: false, report: { end: "unfinished" } });
});

test("a pass that is stopped while it retries has the retry's cause, unless the model answered since", () => {
  const retrying = recorded("429-capped").filter((line) => JSON.parse(line).type === "system");
  expect(readAll(harness, retrying, null).report.end).toBe("limited");
  expect(readAll(harness, [...retrying, ...recorded("sigterm")], null).report.end).toBe("unfinished");
});

test("an event that was cut short is marked, and the result after it counts", () => {
  const { transcript, report } = readAll(
    harness,
    [toolResult("long").slice(0, 40), ...recorded("success")],
    0,
  );
  expect(transcript).toContain("cut short");
  expect(report.end).toBe("finished");
});

test("a stream that was redacted first, with a key's header in it, is still read to its result", () => {
  const lines = [toolResult(`-----BEGIN ${"PRIVATE"} KEY-----`), ...recorded("schema")].map(lineRedactor([]));
  expect(readAll(harness, lines, 0).report).toMatchObject({ end: "finished", answer: '{"verdict":"ok"}' });
});

test.each([
  ["ANTHROPIC_API_KEY", "sk-ant-api-dummy", "ANTHROPIC_API_KEY"],
  ["ANTHROPIC_API_KEY", "sk-ant-oat-dummy", "CLAUDE_CODE_OAUTH_TOKEN"],
  ["CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-api-dummy", "ANTHROPIC_API_KEY"],
  ["CLAUDE_CODE_OAUTH_TOKEN", "dummy", "CLAUDE_CODE_OAUTH_TOKEN"],
])("%s holding %s is passed as %s", (name, value, variable) => {
  const { env } = harness.launch(request({ credential: { name, value: `${value}\n` } }));
  expect(Object.keys(env).filter((key) => env[key] === value)).toEqual([variable]);
});

test("a model URL may end in /v1", () => {
  const gateway = claudeCodeHarness({ command: null, model: null, modelUrl: "http://127.0.0.1:1/llm/v1/" });
  expect(gateway.launch(request()).env.ANTHROPIC_BASE_URL).toBe("http://127.0.0.1:1/llm");
});
