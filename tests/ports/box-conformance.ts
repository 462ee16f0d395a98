import { rmSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sandboxBox } from "../../adapters/box/sandbox.ts";
import { commandBehaviours } from "../sandbox/commands.ts";
import { setupBehaviours } from "../sandbox/setup.ts";
import { workBehaviours } from "../sandbox/work.ts";
import { boxSpec, read, scratchFolder, shellCommand, sourceRepository } from "../support/boxes.ts";

/** `setUp` is called once, and gives `{ box }`. Returns the suite's box and source, for tests of one kind. */
export function boxConformance(setUp) {
  const suite = {
    /** A box that tests share where they leave the workspace alone, since containers take a while. */
    shared: null,
    start: (spec, command) =>
      suite.box.start(spec, command, suite.source).then(() => read(suite.box, spec, command)),
    run: (spec, script, changes) => suite.start(spec, shellCommand(script, changes)),
  };
  let folder = null;
  beforeAll(async () => {
    Object.assign(suite, await setUp());
    folder = scratchFolder();
    suite.source = sourceRepository(folder, {
      ".gitignore": "ignored/\n",
      "a.txt": "one\n",
      "b.txt": "two\n",
      "folder/c.txt": "three\n",
    });
    suite.shared = boxSpec(suite.source);
  });
  afterAll(async () => {
    await Promise.all((await suite.box.list()).map((id) => suite.box.remove(id)));
    rmSync(folder, { recursive: true });
  });

  describe("commands", () => commandBehaviours(suite));
  describe("setup", () => setupBehaviours(suite));
  describe("work", () => workBehaviours(suite));
  return suite;
}

/** `reopen` gives the same runner as another worker would see it. */
export function boxRunnerConformance(setUp) {
  const spec = () => boxSpec({ project: "shop", base: "0".repeat(40) });

  test("a box keeps its sandbox, for every worker, until it is released", async () => {
    const { runner, reopen } = await setUp();
    const [box, other] = [spec(), spec()];
    expect(await runner.find(box.id)).toBeNull();
    const sandbox = await runner.acquire(box);
    await runner.acquire(other);
    expect([await reopen().acquire(box), await reopen().find(box.id)]).toEqual([sandbox, sandbox]);
    expect(await reopen().list()).toEqual(expect.arrayContaining([box.id, other.id]));

    for (const _ of [1, 2]) await reopen().release(box.id);
    expect([await runner.find(box.id), (await runner.list()).includes(box.id)]).toEqual([null, false]);
    expect(await runner.find(other.id)).not.toBeNull();
    await runner.release(other.id);
  });

  test("a sandbox that it gives out is ready, and takes the token", async () => {
    const { runner } = await setUp();
    const box = spec();
    expect(await sandboxBox("process", await runner.acquire(box)).list()).not.toContain(box.id);
    await runner.release(box.id);
  });
}
