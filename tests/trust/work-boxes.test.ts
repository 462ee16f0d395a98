import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { noNotes, notesIn } from "../../core/formats/work-notes.ts";
import { boxSpec, collected, shellCommand, sourceRepository } from "../support/boxes.ts";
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

  // No case needs a network, and setting an open one's firewall would take a second container each time.
  const network = kind === "container" ? { mode: "none", hosts: [] } : undefined;

  async function collect(agent, changes) {
    const spec = boxSpec(source, { network, ...changes });
    const ran = await sandbox.run(spec, shellCommand(`set -e; ${agent}`), source);
    expect(ran.ending, ran.setup + ran.stderr).toMatchObject({ end: "exited", code: 0 });
    const bundle = await collected(sandbox.box, spec.id);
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

  test("an edit of a file whose line endings git converts is not taken for setup's", async () => {
    source.commit({ "run.bat": "one\r\ntwo\r\n" });
    const tip = source.git("rev-parse", "HEAD");
    source.commit({ ".gitattributes": "*.bat text eol=crlf\n" });
    source.git("reset", "-q", tip, "--", "run.bat");
    source.git("commit", "-q", "--amend", "--no-edit");
    const spec = {
      commit: source.git("rev-parse", "HEAD"),
      afterCheckout: ["touch -t 202001010000 run.bat"],
    };
    const { id, notes } = await collect("sed -i s/one/1/ run.bat", spec);
    expect([source.git("show", `${id}:run.bat`), notes]).toEqual(["1\ntwo", noNotes]);
  });

  test("no hook, filter or other program that the agent gave git runs, wherever its work lies", async () => {
    const spec = boxSpec(source);
    const agent = `set -e; ${cases["a new submodule arrives"].agent}
      echo x >>a.txt; git stash -q -- a.txt; git branch aside; git worktree add -q "$HOME/other" aside
      git clone -q "$HOME/library" new
      printf '#!/bin/sh\necho "$0 $*" >>%s/ran\n' "$HOME" >"$HOME/note"; chmod +x "$HOME/note"; mkdir "$HOME/hooks"
      for hook in pre-commit post-index-change reference-transaction; do cp "$HOME/note" "$HOME/hooks/$hook"; done
      for file in .git/config .git/modules/mod/config new/.git/config "$HOME/.gitconfig" ../store/config; do
        for key in core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand gpg.program diff.external \\
          filter.mine.clean diff.mine.textconv merge.mine.driver; do git config -f "$file" $key "$HOME/note"; done
        git config -f "$file" core.hooksPath "$HOME/hooks"; git config -f "$file" commit.gpgSign true
        git config -f "$file" core.attributesFile "x\ncore.fsmonitor $HOME/note"
      done
      for place in . mod new "$HOME/other"; do
        echo '* filter=mine diff=mine merge=mine' >"$place/.gitattributes"; echo changed >"$place/f"
      done`;
    const run = (script) => sandbox.run(spec, shellCommand(script), source);
    const ran = await run(agent);
    expect(ran.ending, ran.stderr).toMatchObject({ code: 0 });
    expect(source.receive(await collected(sandbox.box, spec.id)).changes).toContain("A new/f");
    expect((await run('cat "$HOME/ran"')).stdout).toBe("");
    expect((await run('git add -A; cat "$HOME/ran"')).stdout).not.toBe("");
  });

  // Root, which a process box may be, reads everything.
  test.runIf(kind === "container")("what git may not read is named, and the rest arrives", async () => {
    const { changes, notes } = await collect("mkdir shut; touch shut/x locked open; chmod 0 shut locked");
    expect([changes, Object.keys(reasons(notes))]).toEqual([["A open"], ["locked", "shut/"]]);
  });
}

describe("work in process boxes", () => workIn("process"));
describeWith(["docker"], "work in container boxes", () => workIn("container"));
