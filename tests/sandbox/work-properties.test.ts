import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { noNotes, notesIn } from "../../core/formats/work-notes.ts";
import { checkOut } from "../../sandbox/git/check-out.ts";
import { gitIdentity } from "../../sandbox/git/environment.ts";
import { collectWork, markPrepared } from "../../sandbox/git/workspace.ts";
import { hostShell } from "../../sandbox/host-shell.ts";
import { scratchFolder, sourceRepository } from "../support/boxes.ts";
import {
  differences,
  isNamed,
  ordinarySessions,
  plainGit,
  scriptOf,
  sessions,
  setup,
  startingFiles,
} from "./git-operations.ts";

const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));
const source = sourceRepository(folder, startingFiles);
const pack = execFileSync("git", ["pack-objects", "-q", "--revs", "--stdout"], {
  cwd: source.git("rev-parse", "--show-toplevel"),
  input: source.base,
});

async function outcomeOf(session) {
  const root = mkdtempSync(join(folder, "box-"));
  const [tree, store, HOME] = ["workspace", "store", "home"].map((name) => join(root, name));
  for (const path of [tree, HOME]) mkdirSync(path);
  const env = { PATH: process.env.PATH, HOME, TMPDIR: root, ...gitIdentity };
  const run = (script) => spawnSync("sh", ["-c", script], { cwd: tree, env, encoding: "utf8" });
  const workspace = { shell: hostShell, tree, store };
  await checkOut(workspace, { commit: source.base }, { log() {} }, Readable.from([pack]));
  run(setup);
  await markPrepared(workspace);
  run(scriptOf(session));

  const bundle = await collectWork(workspace, source.base, root);
  const work = bundle ? source.receive(await buffer(bundle)).id : source.base;
  const notes = bundle ? notesIn(source.git("log", "-1", "--format=%B", work)) : noNotes;
  const plain = run(plainGit);
  expect(plain.status, plain.stderr).toBe(0);
  const files = source.git("ls-tree", "-r", "-z", work);
  return { files, notes, differing: differences(files, plain.stdout) };
}

test("the work is what plain git would commit, or the difference is named", async () => {
  const reached = new Set();
  await fc.assert(
    fc.asyncProperty(sessions, async (session) => {
      const { files, notes, differing } = await outcomeOf(session);
      const names = notes.omissions.map(({ path }) => path);
      expect(differing.filter((path) => !isNamed(path, names))).toEqual([]);
      expect(files).not.toMatch(/\t(deps\/|setup\.log)/);
      reached.add(differing.length > 0 ? "differs" : "equal");
      if (notes.forced.length > 0) reached.add("forced");
      if (notes.incomplete) reached.add("rescued");
    }),
    { seed: 11, numRuns: 40 },
  );
  expect([...reached].sort()).toEqual(["differs", "equal", "forced", "rescued"]);
});

test("ordinary work is exactly what plain git would commit, and nothing is named", async () => {
  await fc.assert(
    fc.asyncProperty(ordinarySessions, async (session) => {
      const { notes, differing } = await outcomeOf(session);
      expect([differing, notes.omissions]).toEqual([[], []]);
    }),
    { seed: 11, numRuns: 15 },
  );
});
