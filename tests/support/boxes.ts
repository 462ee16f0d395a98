import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";

export const unique = (prefix) => `${prefix}-${randomBytes(4).toString("hex")}`;

export const scratchFolder = () => realpathSync(mkdtempSync(join(tmpdir(), "sandbox-test-")));

export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** A real repository that serves as a box's source, and notes what was asked of it. */
export function sourceRepository(parent, files) {
  const folder = mkdtempSync(join(parent, "repository-"));
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.test"];
  const bytes = (...args) => execFileSync("git", [...identity, ...args], { cwd: folder, env, stdio: "pipe" });
  const git = (...args) =>
    bytes(...args)
      .toString()
      .trim();
  const commit = (changes) => {
    writeFiles(folder, changes);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "-m", unique("change"));
    return git("rev-parse", "HEAD");
  };
  git("init", "-q");
  const requests = [];
  return {
    project: unique("project"),
    base: commit(files),
    git,
    commit,
    requests,
    async bundle(want, have) {
      requests.push({ want, have });
      const excluded = have.map((id) => `^${id}`);
      if (git("rev-list", "--count", ...want, ...excluded) === "0") return null;
      for (const id of want) git("update-ref", `refs/wanted/${id}`, id);
      return Readable.from([
        bytes("bundle", "create", "-", ...want.map((id) => `refs/wanted/${id}`), ...excluded),
      ]);
    },
    /** Takes in a box's work, and returns its parents and its changes. */
    receive(bundle) {
      const file = join(folder, ".git", "work.bundle");
      writeFileSync(file, bundle);
      const [id, ...refs] = git("bundle", "unbundle", file).split(/\s/);
      const changes = git("diff-tree", "-r", "--name-status", `${id}^`, id).replaceAll("\t", " ").split("\n");
      return { id, refs: refs.length, parents: git("rev-parse", `${id}^@`), changes };
    },
  };
}

/** A box's work as one buffer, or null. */
export async function collected(box, id) {
  const bundle = await box.collect(id);
  return bundle && Symbol.asyncIterator in bundle ? buffer(bundle) : bundle;
}

export function boxSpec(source, changes = {}) {
  return {
    id: unique("box"),
    project: source.project,
    image: null,
    base: source.base,
    commit: source.base,
    setup: [],
    afterCheckout: [],
    tolerateSetupFailure: false,
    tools: [],
    limits: { cpus: 1, memoryMb: 512, processes: 256 },
    ...changes,
  };
}

export function shellCommand(script, changes = {}) {
  const defaults = { stdin: "", env: {}, timeoutMs: 50_000, silenceMs: null };
  return { key: unique("key"), argv: ["sh", "-c", script], ...defaults, ...changes };
}

/** Follows a command to its ending, or until its output satisfies `enough`. */
export async function read(box, spec, command, enough = (_seen) => false) {
  const seen = { setup: "", stdout: "", stderr: "", ending: null };
  for await (const output of box.follow(spec.id, command.key, new AbortController().signal)) {
    if (output.ending) seen.ending = output.ending;
    else seen[output.stream] += Buffer.from(output.data).toString("latin1");
    if (enough(seen)) break;
  }
  return seen;
}
