import { createHash } from "node:crypto";
import { mkdtempSync, readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Connection } from "../../adapters/box/connection.ts";
import { boxSpec, collected, shellCommand, sourceRepository, writeFiles } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { createRepository } from "../support/repository.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { eventually } from "../support/waiting.ts";
import { exited } from "./commands.ts";
import { docker, holdings } from "./docker.ts";

describeWith(["docker"], "images of container boxes", () => {
  let sandbox = null;
  beforeAll(async () => {
    sandbox = await sandboxProcess("container");
  });
  afterAll(() => sandbox.dispose());

  const run = (source, changes, script) =>
    sandbox.run(boxSpec(source, changes), shellCommand(script), source);
  const folderWith = (files) => {
    const folder = mkdtempSync(join(sandbox.folder, "files-"));
    writeFiles(folder, files);
    return folder;
  };

  function buildImage(steps) {
    const context = folderWith({ Dockerfile: `FROM ${process.env.BASE_IMAGE}\n${steps}` });
    const name = `beeverforge-test:${createHash("sha256").update(context).digest("hex").slice(0, 12)}`;
    docker("build", "--quiet", "--tag", name, context);
    onTestFinished(() => void docker("rmi", "--force", name));
    return name;
  }

  test("setup runs once for a base, again for a commit with other packages, and that is not cached", async () => {
    const source = sourceRepository(sandbox.folder, { "app/package.json": "1\n", "code.txt": "old\n" });
    const setup = ["cat app/package.json >>installed; cat /proc/sys/kernel/random/uuid >build-id"];
    const script = "cat installed code.txt; cat build-id >&2";
    const [first, second] = await Promise.all([
      run(source, { setup }, script),
      run(source, { setup }, script),
    ]);
    expect(first).toMatchObject({ stdout: "1\nold\n", ending: exited(0) });
    expect(second.stderr).toBe(first.stderr);

    const base = source.commit({ "code.txt": "new\n" });
    const commit = source.commit({ "app/package.json": "2\n" });
    expect((await run(source, { setup, base, commit }, script)).stdout).toBe("1\n2\nnew\n");
    const later = await run(source, { setup, base, commit: base }, script);
    expect(later).toMatchObject({ setup: "", stdout: "1\nnew\n", stderr: first.stderr });
    const filter = ["--filter", `label=beeverforge.project=${source.project}`];
    expect(holdings(sandbox.stateDir).images(...filter)).toHaveLength(1);
  });

  test("setup runs again once a submodule's commit has changed", async () => {
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const lib = createRepository(join(source.git("rev-parse", "--show-toplevel").trim(), "lib"), {
      version: "1",
    });
    const setup = ["git rev-parse HEAD:lib >fetched"];
    for (const version of ["2", "3"]) {
      const pinned = lib.commit({ version });
      const base = source.commit({});
      expect((await run(source, { setup, base, commit: base }, "cat fetched")).stdout.trim()).toBe(pinned);
    }
  });

  test("superseded bases are removed, except one that a box uses", async () => {
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const filter = ["--filter", `label=beeverforge.project=${source.project}`];
    const images = () => holdings(sandbox.stateDir).images(...filter);
    const made = [];
    for (const round of [0, 1, 2, 3, 4]) {
      const spec = boxSpec(source, { setup: [`echo ${round}`] });
      await sandbox.run(spec, shellCommand("true"), source);
      made.push(images().find((name) => !made.includes(name)));
      if (round > 0) await sandbox.box.remove(spec.id);
    }
    expect(images().sort()).toEqual([made[0], ...made.slice(2)].sort());
  });

  test("a base that no box has used for too long is removed, and a used one is kept and offered", async () => {
    const own = await sandboxProcess("container", { keepBasesMs: 3000, capacity: 3 });
    onTestFinished(own.dispose);
    const [used, unused] = [1, 2].map(() => sourceRepository(own.folder, { "a.txt": "" }));
    const specOf = (source) => boxSpec(source, { setup: ["true"] });
    const offer = (source) =>
      new Connection(own).json("POST", "/kinds/container/offer", { body: JSON.stringify(specOf(source)) });
    for (const source of [used, unused]) {
      expect(await offer(source)).toEqual({ capacity: 3, prepared: false });
      const spec = specOf(source);
      await own.run(spec, shellCommand("true"), source);
      await own.box.remove(spec.id);
    }
    const uses = join(own.stateDir, "bases");
    const [first] = readdirSync(uses).sort(
      (a, b) => statSync(join(uses, a)).mtimeMs - statSync(join(uses, b)).mtimeMs,
    );
    utimesSync(join(uses, first), new Date(), new Date(Date.now() + 3_600_000));
    await sleep(3000);
    await own.stop("SIGTERM");
    await own.start();
    await eventually(async () => !(await offer(unused)).prepared);
    expect((await offer(used)).prepared).toBe(true);
  });

  test("an image works whatever its user and entrypoint, with only sh, coreutils and git", async () => {
    const image = buildImage(`RUN cd /usr/bin && rm sed grep find tar node /etc/passwd && mv bash sh
      USER 4321\nWORKDIR /nowhere\nENTRYPOINT ["false"]\nENV FROM_IMAGE=yes`);
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const spec = boxSpec(source, { image, afterCheckout: ["echo x >left"] });
    const result = await sandbox.run(spec, shellCommand("echo $FROM_IMAGE | tee a.txt"), source);
    expect(result).toMatchObject({ stdout: "yes\n", ending: exited(0) });
    expect(source.receive(await collected(sandbox.box, spec.id)).changes).toEqual(["M a.txt"]);
    await sandbox.box.remove(spec.id);
  });

  test("an image without git, or one that cannot be pulled, is named with the remedy", async () => {
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const image = buildImage("RUN rm /usr/bin/git");
    const noGit = { message: expect.stringContaining("has no git"), remedy: expect.any(String) };
    expect((await run(source, { image }, "true")).ending).toMatchObject({ end: "box_failed", ...noGit });
    expect((await sandbox.box.check(image)).at(-1)).toMatchObject({ status: "failed", ...noGit });

    // The sandbox stands in for a registry that has no such image.
    const absent = `${new URL(sandbox.url).host}/absent:1`;
    expect((await sandbox.box.check(absent)).at(-1).status).toBe("warning");
    const { ending } = await run(source, { image: absent }, "true");
    expect(ending).toMatchObject({
      end: "box_failed",
      message: expect.stringContaining("could not be pulled"),
    });
  });

  test("the pinned Claude Code is on PATH, and a box cannot change it", async () => {
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const env = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1", ANTHROPIC_API_KEY: "dummy" };
    const command = shellCommand("claude --version; grep toolbox /proc/mounts >&2", { env });
    const result = await sandbox.run(boxSpec(source, { tools: ["claude"] }), command, source);
    expect(result.stdout).toMatch(/^2\.1\.358 /);
    expect(result.stderr).toMatch(/toolbox\/claude \S+ ro,/);
  });

  test("another installation, found through a Docker context, builds its own default image and toolbox", async () => {
    const context = createHash("sha256").update("test").digest("hex");
    const files = folderWith({
      "docker/box.Dockerfile": `FROM ${process.env.BASE_IMAGE}\nENV BUILT=here\n`,
      "tools/claude": "#!/bin/sh\necho stand-in\n",
      "config.json": JSON.stringify({ currentContext: "test" }),
      [`contexts/meta/${context}/meta.json`]: JSON.stringify({
        Endpoints: {
          docker: { Host: docker("context", "inspect", "--format", "{{.Endpoints.docker.Host}}") },
        },
      }),
    });
    await sandbox.box.check(null);
    // The first sandbox starts and removes helpers of its own meanwhile.
    const lasting = () =>
      holdings(sandbox.stateDir)
        .containers()
        .filter((name) => !name.includes(".temporary."));
    const before = lasting();
    const other = await sandboxProcess("container", {
      env: { DOCKER_HOST: "", DOCKER_CONTEXT: "", DOCKER_CONFIG: files },
      defaultImage: null,
      packageRoot: files,
      toolboxDir: join(files, "tools"),
    });
    onTestFinished(() => other.dispose());
    const source = sourceRepository(sandbox.folder, { "a.txt": "" });
    const runOnce = async () => {
      const spec = boxSpec(source, { tools: ["claude"] });
      const result = await other.run(spec, shellCommand("echo $BUILT; claude"), source);
      await other.box.remove(spec.id);
      return result;
    };
    expect(await runOnce()).toMatchObject({
      stdout: "here\nstand-in\n",
      setup: expect.stringContaining("ENV BUILT"),
    });
    expect(lasting()).toEqual(before);

    docker("volume", "rm", ...holdings(other.stateDir).volumes());
    expect(await runOnce()).toMatchObject({
      stdout: "here\nstand-in\n",
      setup: "Copying claude into the toolbox\n",
    });
  });
});
