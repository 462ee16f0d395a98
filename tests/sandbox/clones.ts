import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { importBundle, readWork, sourceOf } from "../../adapters/git/bundles.ts";
import { settleWork } from "../../adapters/git/clone/work.ts";
import { Mirror } from "../../adapters/git/mirror.ts";
import { boxSpec, shellCommand, unique } from "../support/boxes.ts";
import { commitInLfs, link, pointerOf } from "../support/linked.ts";
import { createRepository, repositoryAt } from "../support/repository.ts";
import { sandboxProcess } from "../support/sandbox.ts";

/** The machine has git-lfs, and the containers' test image has not. So the two kinds cover both ways. */
export function cloneSuite(kind) {
  let sandbox = null;
  beforeAll(async () => {
    sandbox = await sandboxProcess(kind);
  });
  afterAll(() => sandbox.dispose());

  function project(files) {
    const folder = mkdtempSync(join(sandbox.folder, "project "));
    const repo = createRepository(join(folder, "shop"), files);
    const [mirror, name] = [new Mirror(join(folder, "mirror.git")), unique("project")];
    const remote = { url: repo.path, pushOptions: [] };
    const source = sourceOf({ mirror, forge: { remote: async () => remote } });
    async function run(script, changes = {}) {
      await mirror.fetch(remote);
      const spec = boxSpec({ project: name, base: repo.tip() }, { baseBranch: "main", ...changes });
      const seen = await sandbox.run(spec, shellCommand(`set -e; ${script}`), source);
      expect(seen.ending, seen.setup + seen.stderr).toEqual({ end: "exited", code: 0 });
      return { ...seen, spec };
    }
    async function workOf({ spec: { id, base, commit } }) {
      const work = await importBundle(mirror, await sandbox.box.collect(id));
      const { content, omissions } = await settleWork(mirror, remote, { base, commit, work });
      const { notes, outcomes } = await readWork(mirror, commit, work, content);
      const { git } = repositoryAt(mirror.dir);
      return {
        content,
        paths: outcomes.map(({ path }) => path),
        leftOut: [
          ...new Set([...notes.omissions, ...omissions].map(({ path, reason }) => `${path}: ${reason}`)),
        ],
        show: (path) => git("show", `${content}:${path}`),
        id: (path) => git("rev-parse", `${content}:${path}`),
      };
    }
    return {
      repo,
      source,
      run,
      workOf,
      beside: (other, more) => createRepository(join(folder, other), more),
    };
  }

  test("tags are those of a fresh clone, also when they change on an unchanged base", async () => {
    const { repo, run } = project({ "a.txt": "" });
    repo.git("tag", "--annotate", "--message", "First", "v1.0.0");
    repo.git("tag", "--annotate", "--message", "Of a tag", "wrapped", "v1.0.0");
    repo.git("tag", "key", "HEAD:a.txt");
    repo.git("tag", "aside", repo.git("commit-tree", "-m", "On no branch", "HEAD^{tree}"));
    repo.commit({ "a.txt": "2" });
    const questions = [
      ["describe", "--tags", "--long", "--dirty", "--match", "v*"],
      ["describe", "--match", "v*"],
      ["for-each-ref", "refs/tags", "--format=%(refname)%(objectname)%(subject)"],
    ];
    const script = `${questions.map((words) => `git '${words.join("' '")}'`).join("; ")}; cat version`;
    const changes = { setup: ["git describe --tags --match 'v*' >version"], setupBuildsSource: true };
    for (const change of [
      () => {},
      () => repo.git("tag", "v1.1.0"),
      () => [
        repo.git("tag", "--force", "v1.1.0", "HEAD^"),
        repo.git("tag", "-d", "aside"),
        repo.git("tag", "aside/x"),
      ],
    ]) {
      change();
      const answers = [...questions, ["describe", "--tags", "--match", "v*"]].map((words) =>
        repo.git(...words),
      );
      expect((await run(script, changes)).stdout).toBe(`${answers.join("\n")}\n`);
    }
  });

  test("git fetch finds nothing new, and git push fails", async () => {
    const { repo, run } = project({ "a.txt": "" });
    repo.git("tag", "v1.0.0");
    const fetches = ["", "origin", "--all --tags --prune", "origin main:main", "origin main"];
    const script = `${fetches.map((it) => `git fetch -q ${it}`).join("; ")}
      git rev-parse FETCH_HEAD origin/main origin/HEAD v1.0.0; git push origin work 2>/dev/null || echo refused`;
    expect((await run(script)).stdout).toBe(`${`${repo.tip()}\n`.repeat(4)}refused\n`);
  });

  test("submodules are checked out, need no network, and can be moved", async () => {
    const { repo, run, workOf, beside } = project({ "a.txt": "" });
    const deep = beside("deep", { "d.txt": "deep\n" });
    const lib = beside("lib", { "l.txt": "one\n" });
    commitInLfs(lib, "*.bin", { "l.bin": "large\n" });
    const first = link(lib, "inner/deep", "../deep", deep.tip());
    lib.git("tag", "--annotate", "--message", "One", "v1");
    const second = lib.commit({ "l.txt": "two\n", "l.bin": "larger\n" });
    link(repo, "vendor/my lib", "../lib", first);
    link(repo, "unused", "../nowhere", deep.tip(), { update: "none" });
    const setup = ["git submodule sync --recursive", "git submodule update --init --recursive"];
    const reading = "cd 'vendor/my lib'; cat l.txt l.bin inner/deep/d.txt; git status --short; cd ../..";

    const start = await run(`${reading}; git status --short; git submodule status --recursive; ls unused`, {
      setup,
    });
    expect(start.stdout.replace(/ \((heads|remotes)\/.*/g, "").split("\n")).toEqual([
      ...["one", "large", "deep"],
      `-${deep.tip()} unused`,
      ` ${first} vendor/my lib (v1)`,
      ` ${deep.tip()} vendor/my lib/inner/deep`,
      "",
    ]);
    expect(await sandbox.box.collect(start.spec.id)).toBeNull();

    const moved = await workOf(await run("git submodule update --remote 'vendor/my lib'"));
    expect([moved.paths, moved.id("vendor/my lib"), moved.leftOut]).toEqual([["vendor/my lib"], second, []]);
    expect((await run(reading, { commit: moved.content, setup })).stdout).toBe("two\nlarger\ndeep\n");

    const edited = await workOf(
      await run("cd vendor/my*; echo 3 >l.txt; git commit -qam 3; git tag mine; echo 4 >inner/deep/d.txt"),
    );
    expect(edited.paths).toEqual([]);
    expect(edited.leftOut.join("\n")).toMatch(
      /deep\/: changes inside a submodule.*lib\/: a commit .* none of its remotes/s,
    );
    const staged = await workOf(await run(`git update-index --cacheinfo '160000,${second},vendor/my lib'`));
    expect(staged.leftOut).toEqual([
      "vendor/my lib/: the submodule was moved to another commit only in git's index",
    ]);
    const removed = await workOf(await run("git rm -q 'vendor/my lib'"));
    expect((await run("git status --short; find . -name l.txt", { commit: removed.content })).stdout).toBe(
      "",
    );
  });

  test.runIf(kind === "container")(
    "a standby gets the submodules and Git LFS files of the work",
    async () => {
      const { repo, source, run, workOf, beside } = project({ "a.txt": "" });
      const lib = beside("lib", { "l.txt": "one\n" });
      commitInLfs(repo, "*.bin", { "a.bin": "old\n" });
      link(repo, "lib", "../lib", lib.tip());
      lib.commit({ "l.txt": "two\n" });
      const agent = await run("git submodule update --remote lib; echo new >a.bin");
      const [id, { content: commit }] = [unique("standby"), await workOf(agent)];
      const standby = { ...agent.spec, id, standby: id, disposable: true };
      await sandbox.box.standBy(agent.spec.id, standby, []);
      await sandbox.box.sendAhead({ ...standby, commit }, source);
      const gate = await run("cat lib/l.txt a.bin; git status --short", {
        commit,
        standby: id,
        disposable: true,
      });
      expect([gate.stdout, gate.setup]).toEqual([
        "two\nnew\n",
        expect.stringContaining("while the agent worked"),
      ]);
    },
  );

  test("an address that a job adds or alters is not followed", async () => {
    const { repo, run, workOf, beside } = project({ "a.txt": "" });
    const [lib, other] = [beside("lib", { "l.txt": "ours\n" }), beside("other", { "l.txt": "theirs\n" })];
    link(repo, "lib", "../lib", lib.tip());
    const work = await workOf(
      await run(`git config -f .gitmodules submodule.lib.url ../other; mkdir new
        git config -f .gitmodules submodule.new.path new; git config -f .gitmodules submodule.new.url '${other.path}'
        git update-index --add --cacheinfo 160000,${other.tip()},new`),
    );
    const seen = await run(`cat lib/l.txt; ls new; ! git cat-file -e ${other.tip()}`, {
      commit: work.content,
    });
    expect(seen.stdout).toBe("ours\n");
    expect(seen.setup).toMatch(/lib comes from the address that the base branch has.*\n.*new is empty/);
  });

  test("files in Git LFS have their content, and come back as pointers", async () => {
    const { repo, run, workOf } = project({ "raw.bin": "never converted\n" });
    const binary = Buffer.from([0, 255, 13, 10, 1]);
    commitInLfs(repo, "lfs/*", {
      "lfs/kept": binary,
      "lfs/it's é": "old\n",
      "lfs/moved": "moved\n",
      "lfs/empty": "",
    });
    repo.commit({ "lfs/far": "not fetched\n", ".lfsconfig": "[lfs]\nfetchexclude = lfs/far\n" });
    const setup = ["git lfs install", "git lfs pull"];
    const start = await run("touch lfs/*; cat lfs/kept lfs/far; git status --short", { setup });
    expect(start.stdout).toBe(`${binary.toString("latin1")}${pointerOf("not fetched\n")}\n`);
    expect(await sandbox.box.collect(start.spec.id)).toBeNull();

    const work = await workOf(
      await run(`echo new | tee lfs/it*; echo staged >lfs/staged; git add lfs; git commit -qm Files; git mv lfs/moved lfs/there
        echo plain >lfs/plain; echo '*.dat filter=lfs -text' >>.gitattributes; echo data >new.dat
        echo '${pointerOf("nowhere")}' >lfs/dangling`),
    );
    const contents = {
      "lfs/it's é": "new\n",
      "lfs/staged": "staged\n",
      "lfs/there": "moved\n",
      "lfs/plain": "plain\n",
      "new.dat": "data\n",
    };
    for (const [path, content] of Object.entries(contents)) expect(work.show(path)).toBe(pointerOf(content));
    expect(work.paths).toEqual([...Object.keys(contents), ".gitattributes", "lfs/moved"].sort());
    expect(work.leftOut).toEqual([expect.stringMatching(/^lfs\/dangling: a Git LFS pointer whose content/)]);
    const script =
      "cat lfs/it* lfs/plain new.dat; git status --short; git checkout -q main -- lfs; cat lfs/it*";
    expect((await run(script, { commit: work.content })).stdout).toBe("new\nplain\ndata\nold\n");

    repo.write({ ".gitattributes": `${repo.onDisk(".gitattributes")}*.bin filter=lfs\n` });
    repo.git("commit", "--quiet", "--message", "Track what is there", ".gitattributes");
    const touched = await workOf(await run("touch raw.bin; echo 1 >a.txt"));
    expect([touched.paths, touched.leftOut]).toEqual([["a.txt"], []]);
  });

  test("attributes give files the form that they have in a clone, on the way in and out", async () => {
    const { repo, run, workOf } = project({
      ".gitattributes": "*.bat text eol=crlf\n*.c ident\ntests export-ignore\n",
      "run.bat": "a\n",
      "id.c": "$Id$\n",
      "tests/t.txt": "t\n",
    });
    const start = await run("cat run.bat id.c tests/t.txt; git status --short");
    expect(start.stdout).toBe(`a\r\n$Id: ${repo.git("rev-parse", "HEAD:id.c")} $\nt\n`);
    const work = await workOf(
      await run(String.raw`printf 'b\r\n' >>run.bat; echo b >>id.c; echo '*.txt eol=crlf' >>.gitattributes`),
    );
    expect(["run.bat", "id.c"].map(work.show)).toEqual(["a\nb", "$Id$\nb"]);
    expect((await run("cat tests/t.txt; git status --short", { commit: work.content })).stdout).toBe("t\r\n");
  });

  test("a file gets its working-tree-encoding, or the log says that the image cannot convert it", async () => {
    const { run, workOf } = project({
      ".gitattributes": "*.rc text working-tree-encoding=UTF-16LE\n",
      "app.rc": Buffer.from("a\n", "utf16le"),
    });
    const seen = await run(String.raw`cat app.rc; printf 'b\0\n\0' >>app.rc`);
    // The containers' test image has no iconv modules.
    if (seen.setup.includes("failed to encode 'app.rc'"))
      expect([kind, seen.stdout]).toEqual(["container", "a\n"]);
    else expect([seen.stdout, (await workOf(seen)).show("app.rc")]).toEqual(["a\0\n\0", "a\nb"]);
  });
}
