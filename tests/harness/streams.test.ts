import { existsSync, readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { builtIns } from "../../adapters/built-ins.ts";
import { readingWith } from "../../functions/passes/reading.ts";
import { dummyKey, request } from "./pass.ts";

const now = Date.parse("2026-12-25T05:19:00Z");
beforeEach(() => vi.useFakeTimers({ now }));
afterEach(() => vi.useRealTimers());

const harnessOf = (kind, settings = {}) =>
  builtIns().pick("harness", kind)({ command: null, model: null, modelUrl: null, ...settings });

/** Output of the pinned CLIs against a scripted model, without the lines that our own additions print. */
const streams = new URL("streams/", import.meta.url);
const linesOf = (file) =>
  existsSync(new URL(file, streams))
    ? readFileSync(new URL(file, streams), "utf8").trimEnd().split("\n")
    : [];

function feed(kind, lines, terms = {}, errorLines = []) {
  const reader = harnessOf(kind).reader(request(terms));
  const reading = readingWith(reader);
  const shown = [...lines.map(reading.stdout), ...errorLines.map(reading.stderr)];
  return { reader, kill: reading.kill, log: shown.filter(Boolean).join("\n") };
}

const replay = (kind, name, terms) =>
  feed(kind, linesOf(`${kind}/${name}.jsonl`), terms, linesOf(`${kind}/${name}.stderr.txt`));

const saying = (text) => expect.stringContaining(text);
const tokens = (input, output) => ({ input, cacheRead: 0, cacheWrite: 0, output });
const session = (start) => ({ id: expect.stringMatching(`^${start}`) });
const wrongKey = { end: "unauthorized", reason: saying("Invalid API key") };

/** By recording: the exit code, and the report. */
const expected = {
  codex: {
    success: [0, { end: "finished", answer: "Done.", costUsd: null, turns: 2, tokens: tokens(2000, 100) }],
    resume: [0, { end: "finished", answer: "Resumed." }],
    schema: [0, { end: "finished", answer: '{"verdict":"ok"}' }],
    sigterm: [1, { end: "unfinished", session: session("01a2") }],
    "401-capped": [1, wrongKey],
    credit: [1, { end: "unauthorized", reason: saying("Quota") }],
    "429-capped": [1, { end: "limited", resetsAt: null }],
    "429-long": [null, { end: "limited", resetsAt: null }],
    "usage-limit": [1, { end: "limited", resetsAt: Date.parse("2026-12-25T07:20:00Z") }],
    "500-capped": [1, { end: "outage" }],
    "refused-capped": [1, { end: "outage" }],
  },
  kimi: {
    success: [0, { end: "finished", answer: "Done.", costUsd: null, turns: 2, session: session("session_") }],
    sigterm: [143, { end: "unfinished", reason: saying("143") }],
    "max-turns": [1, { end: "over_budget", turns: 2 }],
    "401-capped": [1, wrongKey],
    "usage-limit": [1, { end: "unauthorized", reason: saying("account balance") }],
    "429-capped": [1, { end: "limited", resetsAt: null }],
    "429-long": [null, { end: "limited", resetsAt: now + 3_600_000 }],
    "500-capped": [1, { end: "outage" }],
    "refused-capped": [1, { end: "outage" }],
  },
  opencode: {
    success: [0, { end: "finished", answer: "Done.", costUsd: 0.0075, turns: 2, tokens: tokens(2000, 100) }],
    "max-turns": [0, { end: "finished" }],
    sigterm: [143, { end: "unfinished", costUsd: 0.00375, session: session("ses_") }],
    401: [1, wrongKey],
    "usage-limit": [1, { end: "unauthorized", reason: saying("quota") }],
    429: [1, { end: "limited" }],
    500: [1, { end: "outage" }],
    refused: [1, { end: "outage" }],
  },
};

describe.each(Object.keys(expected))("%s", (kind) => {
  const names = readdirSync(new URL(kind, streams)).flatMap((file) => /^(.*)\.jsonl$/.exec(file)?.[1] ?? []);

  test.each(names)("the recording %s is understood", (name) => {
    const [exitCode, report] = expected[kind][name];
    expect(replay(kind, name).reader.report(exitCode)).toMatchObject(report);
  });

  test("the log is text: a line for the tool call, and then the agent's words", () => {
    expect(replay(kind, "success").log).toMatch(/^> \w+: \/workspace\/hello\.txt\n(?: {2}.*\n)?Done\.$/m);
  });

  test("neither the prompt nor the credential is in the argument list", () => {
    const { argv, stdin, env } = harnessOf(kind).launch(request());
    expect(argv.join(" ")).not.toMatch(new RegExp(`Do the work|${dummyKey.value}`));
    expect([stdin, Object.values(env).filter((value) => value === dummyKey.value).length]).toEqual([
      request().prompt,
      1,
    ]);
  });

  test("no damaged event makes the reader throw, or a crashed agent finished", () => {
    const events = linesOf(`${kind}/sigterm.jsonl`).map((line) => JSON.parse(line));
    const damaged = fc
      .tuple(fc.constantFrom(...events), fc.nat(), fc.jsonValue())
      .map(([event, at, value]) =>
        JSON.stringify({ ...event, [Object.keys(event).at(at % 2 ? -1 : 1)]: value }),
      );
    fc.assert(
      fc.property(fc.array(fc.oneof(fc.string(), fc.json(), damaged)), (lines) => {
        expect(feed(kind, lines).reader.report(1).end).toBe("unfinished");
      }),
      { seed: 1, numRuns: 50 },
    );
  });
});

test.each([
  ["kimi", "429-long", {}, 0],
  ["codex", "429-long", {}, 120_000],
  ["codex", "success", {}, 5000],
  ["codex", "sigterm", { maxTurns: 0 }, 0],
  ["opencode", "sigterm", { maxCostUsd: 0.001 }, 0],
  ["opencode", "sigterm", {}, null],
  ["kimi", "429-capped", {}, null],
])("%s, after the recording %s with %j, is stopped in %s ms", (kind, name, terms, afterMs) => {
  const { kill } = replay(kind, name, terms);
  vi.runAllTimers();
  expect(kill.aborted ? Date.now() - now : null).toBe(afterMs);
});

test("a model that answers after a rate limit is waited for again", () => {
  const { kill, reader } = feed("codex", [
    ...linesOf("codex/429-long.jsonl"),
    ...linesOf("codex/sigterm.jsonl"),
  ]);
  vi.runAllTimers();
  expect([kill.aborted, reader.report(null).end]).toEqual([false, "unfinished"]);
});

test("Codex's reset on another day is read with its date", () => {
  const message = "You’ve hit your usage limit. Try again at Jan 2nd, 2027 11:05 PM.";
  const { reader } = feed("codex", [JSON.stringify({ type: "turn.failed", error: { message } })]);
  expect(reader.report(1).resetsAt).toBe(Date.parse("2027-01-02T23:06:00Z"));
});

test("a resumed Codex pass counts only its own tokens", () => {
  const resume = replay("codex", "success").reader.report(0).session;
  expect(replay("codex", "resume", { resume }).reader.report(0).tokens).toEqual(tokens(1000, 50));
});

test("a tool that prints Kimi's own words for a rate limit is not believed", () => {
  const { reader, log } = feed(
    "kimi",
    linesOf("kimi/sigterm.jsonl"),
    {},
    linesOf("kimi/429-capped.stderr.txt"),
  );
  expect([null, 137].map((exitCode) => reader.report(exitCode).end)).toEqual(["unfinished", "unfinished"]);
  expect(log).not.toContain("429");
});

test("a model that opencode prices at zero has an unknown cost", () => {
  const lines = linesOf("opencode/success.jsonl").map((line) => line.replace('"cost":0.00375', '"cost":0'));
  expect(feed("opencode", lines).reader.report(0)).toMatchObject({
    costUsd: null,
    tokens: tokens(2000, 100),
  });
});

test("opencode has finished once it is idle, not when a step stops", () => {
  const lines = linesOf("opencode/success.jsonl");
  const ends = [lines, [...lines, '{"type":"factory.idle"}']].map(
    (given) => feed("opencode", given).reader.report(null).end,
  );
  expect(ends).toEqual(["unfinished", "finished"]);
});

test("opencode is stopped at its fourth failed request in a row", () => {
  const failed = JSON.stringify({ type: "factory.failure", status: 503, body: "Busy" });
  const [three, four] = [3, 4].map((count) => feed("opencode", Array(count).fill(failed)).reader);
  expect([three.patienceMs(), four.patienceMs(), four.report(null).end]).toEqual([null, 0, "outage"]);
});

test("opencode refuses a model that has neither a known vendor nor an address", () => {
  expect(() => harnessOf("opencode", { model: "large" })).toThrow("where to find the model large");
  expect(harnessOf("opencode", { model: "openai/large" }).credentials).toEqual(["OPENAI_API_KEY"]);
});
