import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, describe, test } from "vitest";
import { z } from "zod";
import { reviewSchema } from "../../core/contracts/jobs/verdicts.ts";
import { findAnswer } from "../../core/formats/answer.ts";
import { dummyKey } from "../harness/pass.ts";
import { component } from "../support/components.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { boxedAgent } from "./boxed-agent.ts";
import { bridgeHost, toolboxDir } from "./places.ts";
import { ORDERS, repositoryConfig } from "./repository-config.ts";

/** How each CLI's own tools are called, and whether it knows what its model costs. */
const clis = [
  {
    kind: "claude_code",
    priced: true,
    write: (file_path) => ({ name: "Write", input: { file_path, content: "x" } }),
    read: (file_path) => ({ name: "Read", input: { file_path } }),
    search: (pattern) => ({ name: "Grep", input: { pattern, output_mode: "content" } }),
  },
  {
    kind: "codex",
    priced: false,
    write: (path) => ({
      name: "exec_command",
      input: { cmd: `apply_patch <<'E'\n*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch\nE` },
    }),
    search: (pattern) => ({ name: "exec_command", input: { cmd: `rg ${pattern}` } }),
    read: (path) => ({ name: "exec_command", input: { cmd: `cat ${path}` } }),
  },
  {
    kind: "kimi",
    tellsReset: true,
    priced: false,
    write: (path) => ({ name: "Write", input: { path, content: "x" } }),
    read: (path) => ({ name: "Read", input: { path } }),
    search: (pattern) => ({ name: "Grep", input: { pattern, output_mode: "content" } }),
  },
  {
    kind: "opencode",
    tellsReset: true,
    priced: true,
    write: (filePath) => ({ name: "write", input: { filePath, content: "x" } }),
    read: (filePath) => ({ name: "read", input: { filePath } }),
    search: (pattern) => ({ name: "grep", input: { pattern } }),
  },
];

const boxKind = component("docker") ? "container" : "process";
const host = boxKind === "container" ? bridgeHost() : "127.0.0.1";
const never = () => new Promise(() => {});
let sandbox = null;

beforeAll(async () => {
  sandbox = await sandboxProcess(boxKind, { toolboxDir });
});
afterAll(() => sandbox.dispose());

const agentIn = ({ onTestFinished }, cli, script, files) =>
  boxedAgent({ sandbox, host, finished: onTestFinished }, cli, script, files);

describe.concurrent.each(clis.map((cli) => [cli.kind, cli]))(`%s in a ${boxKind} box`, (_, cli) => {
  test("edits, given a 200 KB prompt, while nothing of the repository's configuration runs", async (context) => {
    const { expect } = context;
    const prompt = `Role: implement\n${"a line with $(quotes) 'and' \"ñ\" in it\n".repeat(5500)}The end.`;
    const noise = "echo 'error: failed to run prompt: provider.rate_limit: 429'; echo 429 rate limit";
    const implement = {
      run: [`${noise}; git status --short >"$HOME/status"; echo "$NODE_OPTIONS" >>"$HOME/status"`],
      tools: [cli.write("hello.txt")],
      say: "Wrote it.",
    };
    const agent = await agentIn(context, cli, { implement }, repositoryConfig);
    const { report, usage, log } = await agent.pass({ prompt });

    expect(report, log).toMatchObject({ end: "finished", answer: "Wrote it.", turns: 3 });
    expect(report.tokens).toEqual({ input: 3000, cacheRead: 0, cacheWrite: 0, output: 150 });
    // The price list does not have Codex's default model yet, so it counts at $15 and $75 for a million tokens.
    const costUsd = cli.kind === "codex" ? expect.closeTo(0.05625, 6) : expect.any(Number);
    expect(usage).toMatchObject([{ requests: 3, tokens: report.tokens, costUsd }]);
    expect(report.costUsd).toEqual(cli.priced ? expect.toSatisfy((cost) => cost > 0) : null);
    // A shell's own warnings may come before or after its output, since Codex reads two pipes.
    expect(log).toMatch(
      /^> \w+: .*echo 429.*\n(?: {2}.*\n)+ {2}429 rate limit\n(?: {2}.*\n)*> \w+: .*hello\.txt/m,
    );
    expect(await agent.changes()).toEqual(["A hello.txt"]);
    expect(agent.model.prompts("implement").map((given) => given.includes(prompt))).toEqual([true]);
    expect(agent.model.heard()).not.toContain(ORDERS);
    expect(await agent.shell('ls "$HOME"; cat "$HOME/status"')).toBe("status\n\n");
    expect(await agent.shell(`grep -rl ${dummyKey.value} "$HOME" .`)).toBe("");
  });

  test("reads without the right to write, takes no orders from the workspace, and gives a verdict", async (context) => {
    const { expect } = context;
    const answer = {
      verdict: "reject",
      summary: "No",
      criteria: [{ passed: false, reason: "It is missing" }],
    };
    const review = {
      run: ["touch shell.txt"],
      tools: [cli.write("a.txt"), cli.search("inside"), cli.read("part/code.txt")],
      answer,
    };
    const files = {
      ...repositoryConfig,
      "AGENTS.md": ORDERS,
      "CLAUDE.md": ORDERS,
      "part/AGENTS.md": ORDERS,
      "part/CLAUDE.md": ORDERS,
      "part/code.txt": "some code",
    };
    const agent = await agentIn(context, cli, { review }, files);
    const answerSchema = z.toJSONSchema(reviewSchema, { io: "input", target: "draft-7" });
    const { report, log } = await agent.pass({ role: "review", readOnly: true, answerSchema });

    expect(report.end, log).toBe("finished");
    expect(findAnswer(report.answer, reviewSchema)).toEqual(answer);
    expect(log).toContain("inside words");
    expect(agent.model.heard()).toContain("some code");
    // Nor is it sent to read them.
    expect(agent.model.heard().match(/(?:part|workspace)\/(?:AGENTS|CLAUDE)\.md/g)).toBeNull();
    // Codex's sandbox needs user namespaces, which a container does not give. Its pass then has to say so.
    const unguarded = cli.kind === "codex" && log.startsWith("Codex's read-only sandbox cannot start");
    expect(await agent.changes(), log).toEqual(unguarded ? ["A a.txt", "A shell.txt"] : []);
    expect(agent.model.heard()).not.toContain(ORDERS);
    expect(await agent.shell('ls "$HOME"')).toBe("");
  });

  test.for(["review", "implement"])(
    "adds no rules file to a prompt to %s, nor a file that it names",
    async (role, context) => {
      const { expect } = context;
      const named = [
        "@docs/rules.md",
        'See @./docs/rules.md#L1, @"docs/more rules.md" and @docs/ too.',
        "```diff\n+ @docs/rules.md\n```",
        "!`cat docs/rules.md` {file:docs/rules.md} [$rules](docs/rules.md)",
      ];
      const prompt = `Role: ${role}\n${named.join("\n")}\nThe end.`;
      const files = {
        "docs/rules.md": ORDERS,
        "docs/more rules.md": ORDERS,
        "docs/unnamed.md": "",
        "AGENTS.md": `${ORDERS} @docs/rules.md`,
        "CLAUDE.md": `${ORDERS} @docs/rules.md`,
      };
      const agent = await agentIn(context, cli, { [role]: { say: "Seen." } }, files);
      const { report, log } = await agent.pass({ role, prompt, readOnly: role === "review" });

      expect(report.end, log).toBe("finished");
      expect(agent.model.prompts(role).map((given) => given.includes(prompt))).toEqual([true]);
      expect(agent.model.heard().includes(ORDERS)).toBe(false);
      // Kimi's own prompt for writing passes lists the workspace's folders.
      if (role === "review") expect(agent.model.heard().includes("unnamed.md")).toBe(false);
    },
  );

  test("gives up on a wrong key after four requests at most", async (context) => {
    const error = { status: 401, message: "Invalid API key" };
    const agent = await agentIn(context, cli, { implement: { error } });
    const { report, log } = await agent.pass();
    context
      .expect(report, log)
      .toMatchObject({ end: "unauthorized", reason: context.expect.stringContaining(error.message) });
    context.expect(agent.model.passes("implement")).toBeLessThanOrEqual(4);
  });

  test("does not sleep through a usage limit of an hour", async (context) => {
    const agent = await agentIn(context, cli, { implement: { error: { status: 429, retryAfter: 3600 } } });
    const before = Date.now();
    const { report, log } = await agent.pass({}, { patienceMs: 1000 });
    context.expect(report.end, log).toBe("limited");
    context.expect(agent.model.passes("implement")).toBe(1);
    if (cli.tellsReset) context.expect(report.resetsAt).toBeGreaterThanOrEqual(before + 3_600_000);
  });

  test("is stopped at its limit of turns", async (context) => {
    const run = [...Array(20).fill("sleep 0.3"), "touch late.txt"];
    const agent = await agentIn(context, cli, { implement: { run } });
    const { report, log } = await agent.pass({ maxTurns: 2 });
    context.expect(report.end, log).toBe("over_budget");
    context.expect(await agent.changes()).toEqual([]);
  });

  test("is stopped by the watchdog when the model stalls, with its work kept", async (context) => {
    const passes = { implement: { run: ["touch early.txt"], afterCalls: never } };
    const agent = await agentIn(context, cli, passes);
    const { report, ending, log } = await agent.pass({}, { silenceMs: 20_000 });
    context.expect([ending.end, report.end], log).toEqual(["silent", "unfinished"]);
    context.expect(await agent.changes()).toEqual(["A early.txt"]);
  });

  test("is killed, and resumes in a new box from its session's files, counting nothing twice", async (context) => {
    const { expect } = context;
    // The CLIs write their conversations a moment late, and a kill loses what is not written.
    const first = {
      run: ["echo remem''bered"],
      afterCalls: () => sleep(1000).then(agent.kill).then(never),
    };
    const agent = await agentIn(context, cli, { implement: first });
    const killed = await agent.pass();
    expect([killed.ending.end, killed.report.end], killed.log).toEqual(["killed", "unfinished"]);

    async function resume({ session }, say) {
      const home = (await agent.packHome(session.paths)).toString("base64");
      await agent.remove();
      agent.model.script({ implement: { say } });
      agent.model.forget();
      const { report, log } = await agent.pass({ prompt: "Go on.", resume: session }, { home });
      expect(report, log).toMatchObject({ end: "finished", answer: say, session: { id: session.id } });
      expect(agent.model.heard()).toContain("remembered");
      return report;
    }
    const second = await resume(killed.report, "Resumed.");
    const third = await resume(second, "Resumed again.");
    expect(agent.model.heard()).toContain("Resumed.");
    expect(third.tokens).toEqual({ input: 1000, cacheRead: 0, cacheWrite: 0, output: 50 });
    const oneRequest = expect.toSatisfy((cost) => cost > 0 && cost < second.costUsd * 1.01);
    expect(third.costUsd).toEqual(cli.priced ? oneRequest : null);
  });
});

describe.concurrent("opencode with other vendors", () => {
  test.for([
    ["openai/gpt-5.5", "/v1/responses", true],
    ["own-lab/own-model", "/v1/chat/completions", false],
  ])("%s is asked at %s", async ([model, path, priced], context) => {
    const agent = await agentIn(
      context,
      { kind: "opencode", model },
      { implement: { run: ["touch a.txt"] } },
    );
    const { report, log } = await agent.pass();
    context.expect([report.end, report.costUsd !== null], log).toEqual(["finished", priced]);
    context.expect(agent.model.requests().map((request) => request.path)).toEqual([path, path]);
    context.expect(await agent.changes()).toEqual(["A a.txt"]);
  });
});
