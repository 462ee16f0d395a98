import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { boxSpec, collected, read, shellCommand } from "../support/boxes.ts";

export const exited = (code) => ({ end: "exited", code });

/** Leaves three processes that each write their id to $HOME/left, and goes on once they have. */
const leaveProcesses = `
  : >"$HOME/left"
  linger='echo $$ >>"$0"; exec sleep 600'
  sh -c "$linger" "$HOME/left" &
  (env -i sh -c "$linger" "$HOME/left" >/dev/null 2>&1 &)
  node -e 'require("child_process").spawn("sh", process.argv.slice(1), { detached: true, stdio: "ignore" }).unref()' -- -c "$linger" "$HOME/left"
  until [ $(wc -l <"$HOME/left") -eq 3 ]; do sleep 0.02; done
`;

/** Prints those of them that live. A zombie, which only waits for its parent, does not. */
const listSurvivors = `
  for pid in $(cat "$HOME/left"); do
    kill -0 $pid 2>/dev/null && ! grep -qs 'State:.Z' /proc/$pid/status && echo $pid
  done; test -s "$HOME/left"
`;

export function commandBehaviours(suite) {
  test("output comes on its own stream, followed by the exit status", async () => {
    const script = "cat a.txt; echo first >&2; echo second >/dev/stderr; printf '\\377\\000'; exit 3";
    expect(await suite.run(suite.shared, script)).toMatchObject({
      stdout: "one\n\xff\0",
      stderr: "first\nsecond\n",
      ending: exited(3),
    });
  });

  test("a key that is started many times at once, and again later, runs once", async () => {
    const spec = boxSpec(suite.source);
    const command = shellCommand('echo launch >>"$HOME/launches"; echo done');
    const results = await Promise.all([1, 2, 3, 4].map(() => suite.start(spec, command)));
    results.push(await suite.start(spec, command));
    for (const result of results) expect(result).toMatchObject({ stdout: "done\n", ending: exited(0) });
    expect((await suite.run(spec, 'cat "$HOME/launches"')).stdout).toBe("launch\n");
  });

  test("3 MB of standard input arrive whole", async () => {
    const stdin = "é'\"$(x)\n".repeat(350_000);
    const hash = `node -p 'crypto.createHash("sha256").update(fs.readFileSync(0)).digest("hex")'`;
    const { stdout } = await suite.run(suite.shared, hash, { stdin });
    expect(stdout.trim()).toBe(createHash("sha256").update(stdin).digest("hex"));
  });

  test("a missing program exits with 127 and is named", async () => {
    const result = await suite.run(suite.shared, "", { argv: ["no-such-program", "x"] });
    expect(result).toMatchObject({ ending: exited(127), stderr: expect.stringContaining("no-such-program") });
  });

  test("a command gets its own variables, and none of the sandbox's or an earlier command's", async () => {
    const first = await suite.run(suite.shared, "env", { env: { MODEL_KEY: "a b\nc" } });
    expect(first.stdout).toContain("MODEL_KEY=a b\nc\n");
    const { stdout } = await suite.run(suite.shared, "env");
    expect(stdout).toContain("CI=true\n");
    expect(stdout).not.toMatch(/MODEL_KEY|SANDBOX_SECRET|node_modules\/\.bin/);
  });

  test("paths, user, umask and git identity are those of an ordinary login", async () => {
    const script = `set -e; umask; test "$USER $LOGNAME" = "$(id -un) $(id -un)"; test -x "$SHELL"
      cd "$(mktemp -d)"; mkdir -p pytest-of-someone/pytest-0/test_serves_a_socket0
      node -e 'net.createServer().listen(path.resolve(process.argv[1], "api.sock"), function () { this.close() })' pytest-*/*/*
      git init -q .; git var GIT_AUTHOR_IDENT | cut -d" " -f1
      git -c user.name=Ana var GIT_AUTHOR_IDENT | cut -d" " -f1; test "$(pwd -P | wc -c)" -lt 45`;
    expect(await suite.run(suite.shared, script)).toMatchObject({
      stdout: "0022\nBeeverForge\nAna\n",
      ending: exited(0),
    });
  });

  test("a command past its time limit is ended", async () => {
    const { ending } = await suite.run(suite.shared, "while echo .; do sleep 0.05; done", { timeoutMs: 300 });
    expect(ending).toEqual({ end: "timed_out" });
  });

  test("a silent command is ended, and one that keeps talking is not", async () => {
    expect((await suite.run(suite.shared, "sleep 600", { silenceMs: 200 })).ending).toEqual({
      end: "silent",
    });
    const talk = "for i in $(seq 20); do echo . >&2; sleep 0.1; done";
    expect((await suite.run(suite.shared, talk, { silenceMs: 1500 })).ending).toEqual(exited(0));
  });

  test("detached processes end with their command", async () => {
    expect((await suite.run(suite.shared, leaveProcesses)).ending).toEqual(exited(0));
    expect(await suite.run(suite.shared, listSurvivors)).toMatchObject({ stdout: "", ending: exited(0) });
  });

  test("kill ends a command with its detached processes, and keeps its work", async () => {
    const spec = boxSpec(suite.source);
    const command = shellCommand(`${leaveProcesses} echo half >a.txt; echo ready; sleep 600`);
    await suite.box.start(spec, command, suite.source);
    await read(suite.box, spec, command, ({ stdout }) => stdout !== "");
    await suite.box.kill(spec.id, command.key);
    await suite.box.kill(spec.id, command.key);
    expect(await read(suite.box, spec, command)).toMatchObject({
      stdout: "ready\n",
      ending: { end: "killed" },
    });
    expect(suite.source.receive(await collected(suite.box, spec.id)).changes).toEqual(["M a.txt"]);
    expect(await suite.run(spec, listSurvivors)).toMatchObject({ stdout: "", ending: exited(0) });
  });

  test("a command that signals its own process group still has an exit status", async () => {
    const result = await suite.run(suite.shared, "trap '' TERM; kill 0; echo after; exit 5");
    expect(result).toMatchObject({ stdout: "after\n", ending: exited(5) });
  });

  test("a command whose wrapper is killed is lost", async () => {
    expect((await suite.run(suite.shared, "kill -9 $PPID; sleep 600")).ending).toEqual({ end: "lost" });
  });

  test("an unknown box or key is lost", async () => {
    expect((await read(suite.box, suite.shared, { key: "unknown" })).ending).toEqual({ end: "lost" });
    expect((await read(suite.box, { id: "unknown" }, { key: "unknown" })).ending).toEqual({ end: "lost" });
  });

  test("removing a box ends its command and takes it off the list", async () => {
    const spec = boxSpec(suite.source);
    const command = shellCommand("echo ready; sleep 600");
    await suite.box.start(spec, command, suite.source);
    expect(await suite.box.list()).toContain(spec.id);
    let removal = null;
    const { ending } = await read(suite.box, spec, command, ({ stdout }) => {
      if (stdout) removal ??= Promise.all([suite.box.remove(spec.id), suite.box.remove(spec.id)]);
      return false;
    });
    await removal;
    expect(ending).toEqual({ end: "killed" });
    expect(await suite.box.list()).not.toContain(spec.id);
    await expect(suite.box.collect(spec.id)).rejects.toMatchObject({ code: "not_found" });
  });

  test("the check passes", async () => {
    const statuses = (await suite.box.check(null)).map(({ status }) => status);
    expect(new Set(statuses)).toEqual(new Set(["ok"]));
  });
}
