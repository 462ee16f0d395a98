import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { buildSync } from "esbuild";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { Mirror } from "../../adapters/git/mirror.ts";
import { findObjects, readObjects } from "../../adapters/git/objects.ts";
import { git, gitBytes, gitStream } from "../../adapters/git/run.ts";
import { runInShell } from "../../adapters/git/shells.ts";
import { withChildren } from "../support/processes.ts";
import { createRepository } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

async function mirrored(files = { "a.txt": "one\n" }) {
  const dir = mkdtempSync(join(tmpdir(), "beeverforge-mirror-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const repo = createRepository(join(dir, "repo"), files);
  const mirror = new Mirror(join(dir, "mirror.git"));
  const fetch = () => mirror.fetch({ url: repo.path, pushOptions: [] });
  await fetch();
  const read = async (path, commit = repo.tip()) => {
    const file = await mirror.readFile(commit, path, 1000);
    return file === null ? null : String(file);
  };
  return { dir, repo, mirror, fetch, read };
}

/** A process that has ended stays in the table until its parent, or else init, has collected it. */
function isRunning(pid) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

describe("a program that a shell starts", () => {
  async function run(script, { args = [], env = {}, input = Buffer.alloc(0) } = {}) {
    let stderr = "";
    const launch = { program: "/bin/sh", args: ["-c", script, "sh", ...args], env };
    const running = runInShell({ ...launch, onStderr: (text) => (stderr += text) }, input);
    const [stdout, status] = [await buffer(running.stdout), await running.ended];
    running.stop();
    return { stdout, stderr, status };
  }

  test("gets any arguments, variables and input as they are, and its output comes back whole", () => {
    const odd = fc.constantFrom(..."'\"\\$`!*?~#%&|;<>(){} \t\r\n-\x01\x1e\x7f\x81é");
    const text = fc.string({ unit: fc.oneof(odd, fc.string({ unit: "grapheme", maxLength: 1 })) });
    const word = text.filter((it) => !it.includes("\0"));
    return fc.assert(
      fc.asyncProperty(word, word, fc.uint8Array(), fc.nat(3), async (arg, WORD, bytes, status) => {
        const input = Buffer.from(bytes);
        const script = `printf %s "$1"; cat; printf %s "$WORD" >&2; exit ${status}`;
        expect(await run(script, { args: [arg], env: { WORD }, input })).toEqual({
          stdout: Buffer.concat([Buffer.from(arg), input]),
          stderr: WORD,
          status,
        });
      }),
    );
  });

  test("gets no variable of an earlier one", async () => {
    await run("true", { env: { TOKEN: "secret" } });
    expect(String((await run("env")).stdout)).not.toContain("secret");
  });

  test("is refused if an argument has a NUL, which a shell would drop", () =>
    expect(run("true", { args: ["a\0b"] })).rejects.toThrow("NUL"));

  test("ends when it is stopped", async () => {
    const launch = { program: "/bin/sh", args: ["-c", "echo $$; exec sleep 600"], env: {}, onStderr() {} };
    const running = runInShell(launch, Buffer.alloc(0));
    const pid = Number((await running.stdout[Symbol.asyncIterator]().next()).value);
    expect(isRunning(pid)).toBe(true);
    running.stop();
    await eventually(() => !isRunning(pid));
  });
});

describe("git", () => {
  test("takes and gives short and long streams, and one that is left unread does not reach the next command", async () => {
    const { mirror } = await mirrored();
    for (const data of [randomBytes(10), randomBytes(2_000_000)]) {
      const input = Readable.from([data.subarray(0, 5), data.subarray(5)]);
      const id = await git(mirror.dir, ["hash-object", "-w", "--stdin"], { input });
      for await (const _ of gitStream(mirror.dir, ["cat-file", "blob", id])) break;
      expect((await gitBytes(mirror.dir, ["cat-file", "blob", id])).equals(data)).toBe(true);
      expect((await readObjects(mirror.dir, [id]))[0].equals(data)).toBe(true);
    }
  });

  test("that is not installed is named as the cause", () =>
    expect(git(".", ["version"], { env: { PATH: "/nowhere" } })).rejects.toThrow("git could not be run"));

  test.each(["ends", "is killed"])("leaves no process behind when its service %s", async (how) => {
    const { dir, mirror } = await mirrored();
    const contents = `
      import { findObjects } from "./adapters/git/objects.ts";
      import { git } from "./adapters/git/run.ts";
      Promise.all([git(".", ["version"]), findObjects(process.argv[2], ["HEAD"])]).then(() => console.log("asked"));
      process.stdin.resume();`;
    const outfile = join(dir, "service.cjs");
    buildSync({ stdin: { contents, resolveDir: resolve(".") }, bundle: true, platform: "node", outfile });
    const service = spawn(process.execPath, [outfile, mirror.dir]);
    await once(service.stdout, "data");
    const all = withChildren(service.pid);
    expect(all).toHaveLength(3);
    if (how === "ends") service.stdin.end();
    else service.kill("SIGKILL");
    await eventually(() => !all.some(isRunning), 5000);
  });
});

describe("a mirror", () => {
  test("keeps its answers apart, whatever is asked for", async () => {
    const { repo, mirror, fetch, read } = await mirrored();
    const links = { inside: "a.txt", outside: "/etc/hostname", nowhere: "gone\nfor good", circle: "circle" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(repo.path, name));
    const tip = repo.commit({ empty: "" });
    await fetch();
    const paths = ["outside", "nowhere", "circle", "a.txt/b", "a.txt\ninfo HEAD", "inside", "empty", "a.txt"];
    const expected = [null, null, null, null, null, "one\n", "", "one\n"];
    expect(await Promise.all(paths.map((path) => read(path, tip)))).toEqual(expected);

    // Git dies of a relative path in a bare repository.
    const [fatal, next] = await Promise.allSettled([
      findObjects(mirror.dir, [`${tip}:../a`]),
      read("a.txt", tip),
    ]);
    expect([fatal.reason.words, next.value]).toEqual([expect.stringContaining("relative path"), "one\n"]);
  });

  test("finds a commit that it lacked a moment ago", async () => {
    const { repo, mirror, fetch, read } = await mirrored();
    const tip = repo.commit({ "a.txt": "two\n" });
    expect([await read("a.txt"), (await mirror.resolve([tip.slice(0, 8)])).size]).toEqual([null, 0]);
    await fetch();
    expect([await read("a.txt"), (await mirror.resolve([tip.slice(0, 8)])).size]).toEqual(["two\n", 1]);
  });

  test("knows nothing of what it had before it was deleted, and is filled again", async () => {
    const { repo, mirror, fetch, read } = await mirrored();
    // Git keeps a pack open, and could go on reading it.
    execFileSync("git", ["-C", mirror.dir, "repack", "-adq"]);
    expect(await read("a.txt")).toBe("one\n");
    rmSync(mirror.dir, { recursive: true });
    expect([(await mirror.resolve([repo.tip()])).size, await read("a.txt")]).toEqual([0, null]);
    await fetch();
    expect(await read("a.txt")).toBe("one\n");
  });

  test("sees every change of a branch or a tag at its next fetch", async () => {
    const { repo, mirror, fetch } = await mirrored();
    const changes = [
      () => {},
      () => repo.git("branch", "side"),
      () => repo.commit({}),
      () => repo.git("tag", "v1", "side"),
      () => repo.git("tag", "--force", "--annotate", "--message=One", "v1"),
      () => repo.git("branch", "--delete", "side"),
      () => repo.git("tag", "--delete", "v1"),
    ];
    for (const change of changes) {
      change();
      await fetch();
      expect([...(await mirror.branches())]).toEqual(repo.branches().map((it) => [it, repo.tip(it)]));
      expect(await mirror.tags()).toEqual(repo.tags().map((tag) => ({ tag, commit: repo.tip(tag) })));
    }
  });

  test("tells which commit contains which, also by an annotated tag", async () => {
    const { repo, mirror, fetch } = await mirrored();
    const [root, left] = [repo.tip(), repo.commit({ left: "" })];
    repo.git("tag", "--annotate", "--message=Root", "v1", root);
    repo.git("checkout", "--quiet", "-b", "side", root);
    const right = repo.commit({ right: "" });
    repo.git("checkout", "--quiet", "--orphan", "apart");
    const apart = repo.commit({});
    await fetch();
    const pairs = [
      [left, root],
      [left, "v1"],
      [root, left],
      [left, right],
      [right, left],
      [left, apart],
    ];
    const answers = await Promise.all(pairs.map(([commit, ancestor]) => mirror.contains(commit, ancestor)));
    expect(answers).toEqual([true, true, false, false, false, false]);
    await expect(mirror.contains(left, "1".repeat(40))).rejects.toThrow("git failed");
  });

  test("shares a fetch that has not begun, and never one that has", async () => {
    const { repo, mirror, fetch } = await mirrored();
    const first = fetch();
    expect(fetch()).toBe(first);
    await new Promise(setImmediate);
    const tip = repo.commit({});
    const second = fetch();
    expect(second).not.toBe(first);
    await second;
    expect((await mirror.branches()).get("main")).toBe(tip);
  });
});
