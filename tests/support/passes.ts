import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { onTestFinished } from "vitest";

export const dummyKey = { name: "ANTHROPIC_API_KEY", value: "dummy-key" };

export const request = (changes = {}) => ({
  role: "implement",
  prompt: `Role: ${changes.role ?? "implement"}\nDo the work.`,
  readOnly: false,
  answerSchema: null,
  maxTurns: 20,
  maxCostUsd: null,
  credential: dummyKey,
  ...changes,
});

export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "beeverforge-harness-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Feeds lines to a fresh reader. */
export function readAll(harness, lines, exitCode) {
  const reader = harness.reader();
  const transcript = lines.map((line) => reader.read(line)).filter((text) => text !== null);
  return {
    report: reader.report(exitCode),
    concluded: reader.concluded(),
    transcript: transcript.join("\n"),
  };
}

/** Runs a pass as a box would, in an environment built from nothing. `stopWhen` ends it from outside. */
export async function runPass(harness, passRequest, { workspace = scratch(), stopWhen, programs } = {}) {
  const launch = harness.launch(passRequest);
  const home = scratch();
  const child = spawn(launch.argv[0], launch.argv.slice(1), {
    cwd: workspace,
    env: {
      PATH: [programs, "/usr/bin:/bin"].filter(Boolean).join(":"),
      HOME: home,
      TMPDIR: home,
      ...launch.env,
    },
    detached: true,
  });
  const stop = () =>
    child.exitCode === null && child.signalCode === null && process.kill(-child.pid, "SIGKILL");
  onTestFinished(stop);
  child.stdin.on("error", () => {}).end(launch.stdin);
  const lines = [];
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    lines.push(line);
    if (stopWhen?.(line)) stop();
  });
  const [exitCode] = await once(child, "close");
  return { ...readAll(harness, lines, exitCode), lines, exitCode, stderr, workspace };
}
