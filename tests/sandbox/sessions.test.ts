import { randomBytes } from "node:crypto";
import { Readable } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { hostShell } from "../../sandbox/host-shell.ts";
import { isRunning } from "../support/waiting.ts";

const sessionOf = async () => Number((await hostShell("echo $PPID", [])).stdout);

test("scripts share a session, and one leaves nothing in it for the next", async () => {
  const session = await sessionOf();
  const first = await hostShell("cd /tmp; export LEFT=over; echo out; echo err >&2; exit 3", []);
  expect(first).toEqual({ code: 3, stdout: Buffer.from("out\n"), stderr: "err" });
  expect(String((await hostShell('echo "$PWD$LEFT $PPID"; cat', [])).stdout)).toBe(`/ ${session}\n`);
});

test.for([1, 20_000, 300_000])("%i bytes of any value go in and come out unchanged", async (size) => {
  const input = Buffer.concat([Buffer.from("-%s\\'\0"), randomBytes(size)]);
  const word = 'it\'s "$HOME" \\\n é';
  const { stdout } = await hostShell(
    'printf %s "$1"; cat',
    [word],
    Readable.from([input.subarray(0, 3), input.subarray(3)]),
  );
  expect(stdout.equals(Buffer.concat([Buffer.from(word), input]))).toBe(true);
});

test("input that a script leaves unread is never run", async () => {
  await hostShell("exit", [], Readable.from(["echo injected\n"]));
  expect(String((await hostShell("echo next", [])).stdout)).toBe("next\n");
});

test.for(["SIGKILL", "SIGSTOP"])("a session that got %s while it was idle is replaced", async (signal) => {
  const session = await sessionOf();
  process.kill(session, signal);
  onTestFinished(() => void (isRunning(session) && process.kill(session, "SIGKILL")));
  const { code, stdout } = await hostShell("echo $PPID", []);
  expect(code).toBe(0);
  expect(Number(stdout)).not.toBe(session);
});

test("a script whose session dies has no status", async () => {
  expect((await hostShell("kill -9 $PPID", [])).code).toBeNull();
});
