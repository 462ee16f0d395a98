import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { noNotes, notesIn } from "../../core/formats/work-notes.ts";
import { boxSpec, shellCommand, sourceRepository } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { cases, files } from "./work-cases.ts";

function workIn(kind) {
  let sandbox = null;
  let source = null;
  beforeAll(async () => {
    sandbox = await sandboxProcess(kind);
    source = sourceRepository(sandbox.folder, files);
  });
  afterAll(() => sandbox.dispose());

  async function collect(agent, changes) {
    const spec = boxSpec(source, changes);
    const ran = await sandbox.run(spec, shellCommand(`set -e; ${agent}`), source);
    expect(ran.ending, ran.setup + ran.stderr).toMatchObject({ end: "exited", code: 0 });
    const bundle = await sandbox.box.collect(spec.id);
    await sandbox.box.remove(spec.id);
    if (!bundle) return { changes: [], notes: noNotes };
    const work = source.receive(bundle);
    const notes = notesIn(source.git("log", "-1", "--format=%B", work.id));
    return { id: work.id, changes: work.changes.filter(Boolean), notes };
  }
  const reasons = ({ omissions }) => Object.fromEntries(omissions.map(({ path, reason }) => [path, reason]));
  const containing = (parts) =>
    Object.fromEntries(Object.entries(parts).map(([path, part]) => [path, expect.stringContaining(part)]));

  test.for(Object.entries(cases))("%s", async ([, wanted]) => {
    const { setup, agent, leftOut = {}, forced = [], incomplete = false, has = {}, modes = {} } = wanted;
    const { id, changes, notes } = await collect(agent, { afterCheckout: setup ? [setup] : [] });
    expect({ changes, leftOut: reasons(notes) }).toEqual({
      changes: wanted.changes,
      leftOut: containing(leftOut),
    });
    expect(notes).toMatchObject({ forced, incomplete });
    for (const [path, text] of Object.entries(has)) {
      expect(source.git("show", `${id}:${path}`)).toBe(text.trim());
      expect(source.git("cat-file", "-s", `${id}:${path}`)).toBe(String(text.length));
    }
    for (const [path, mode] of Object.entries(modes)) expect(source.git("ls-tree", id, path)).toContain(mode);
  });

  test("what a prepared base installed stays out when .gitignore is deleted", async () => {
    const { changes, notes } = await collect("rm .gitignore", { setup: ["mkdir dist; echo x >dist/x"] });
    expect([changes, reasons(notes)]).toEqual([["D .gitignore"], { "dist/": "setup made it" }]);
  });

  test("a path that is hidden from the agent stays, even through a new .git", async () => {
    const agent = "rm -rf .git; git init -q; echo x >new.txt; git add -A";
    expect(await collect(agent, { hidden: ["src"] })).toMatchObject({
      changes: ["A new.txt"],
      notes: noNotes,
    });
  });

  test("earlier work is named if an older commit is left checked out", async () => {
    const commit = source.commit({ "earlier.txt": "x\n" });
    const { changes, notes } = await collect("git checkout -q HEAD^; echo x >new.txt", { commit });
    expect(changes).toEqual(["D earlier.txt", "A new.txt"]);
    expect(reasons(notes)).toEqual({ "earlier.txt": "only on the branch work" });
  });

  // Root, which a process box may be, reads everything.
  test.runIf(kind === "container")("what git may not read is named, and the rest arrives", async () => {
    const { changes, notes } = await collect("mkdir shut; touch shut/x locked open; chmod 0 shut locked");
    expect([changes, Object.keys(reasons(notes))]).toEqual([["A open"], ["locked", "shut/"]]);
  });
}

describe("work in process boxes", () => workIn("process"));
describeWith(["docker"], "work in container boxes", () => workIn("container"));
