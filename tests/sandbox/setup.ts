import { expect, test } from "vitest";
import { boxSpec, collected, read, shellCommand } from "../support/boxes.ts";
import { exited } from "./commands.ts";

export function setupBehaviours(suite) {
  test("setup runs once, in order, without the command's variables, and is not its work", async () => {
    const spec = boxSpec(suite.source, {
      setup: ['echo "setup sees [$MODEL_KEY]"; echo setup >>order; echo patched >b.txt; echo x >left.txt'],
      afterCheckout: ['echo "after sees [$MODEL_KEY]" >&2; echo after >>order'],
    });
    const first = await suite.run(spec, "cat order b.txt", { env: { MODEL_KEY: "secret" } });
    expect(first).toMatchObject({ stdout: "setup\nafter\npatched\n", ending: exited(0) });
    expect(first.setup).toMatch(/^setup sees \[\]$.*^after sees \[\]$/ms);
    expect(await suite.box.collect(spec.id)).toBeNull();

    expect(await suite.run(spec, "rm left.txt; echo new >a.txt")).toMatchObject({
      setup: "",
      ending: exited(0),
    });
    expect(suite.source.receive(await collected(suite.box, spec.id)).changes).toEqual(["M a.txt"]);
  });

  test("env reaches setup, after_checkout and commands, below a command's own, and a new value sets up anew", async () => {
    const steps = { setup: ['echo "$MODE" >seen'], afterCheckout: ['echo "$MODE" >>seen'] };
    for (const MODE of ["1.10", " $HOME 'a'\nb"]) {
      const spec = boxSpec(suite.source, { ...steps, env: { MODE, CI: "false", OWN: "manifest" } });
      const { stdout } = await suite.run(spec, 'cat seen; echo "$MODE $CI $OWN"', {
        env: { OWN: "command" },
      });
      expect(stdout).toBe(`${MODE}\n${MODE}\n${MODE} false command\n`);
    }
  });

  test("a setup that fails on the base blames the base, and nothing runs", async () => {
    const spec = boxSpec(suite.source, { setup: ["echo broken; exit 4", "echo later"] });
    const result = await suite.run(spec, "echo ran");
    expect(result.ending).toEqual({ end: "setup_failed", on: "base", command: "echo broken; exit 4" });
    expect(result.setup).toMatch(/^broken$/m);
    expect(result.setup + result.stdout).not.toMatch(/later|ran/);
  });

  test("a commit that breaks setup is blamed, and a repair can still get in", async () => {
    const commit = suite.source.commit({ "package.json": "{" });
    const broken = { commit, setup: ["test ! -f package.json"] };
    const { ending } = await suite.run(boxSpec(suite.source, broken), "true");
    expect(ending).toEqual({ end: "setup_failed", on: "commit", command: broken.setup[0] });

    const repair = boxSpec(suite.source, { ...broken, tolerateSetupFailure: true });
    expect((await suite.run(repair, "rm package.json")).ending).toEqual(exited(0));
    const work = suite.source.receive(await collected(suite.box, repair.id));
    expect(work).toMatchObject({ parents: commit, changes: ["D package.json"] });
  });

  test("a commit that cures the base's setup runs", async () => {
    const commit = suite.source.commit({ "cure.txt": "" });
    const spec = boxSpec(suite.source, { commit, setup: ["cp cure.txt installed"] });
    expect(await suite.run(spec, "ls installed")).toMatchObject({ stdout: "installed\n", ending: exited(0) });
  });

  test("a command that is killed during setup never runs", async () => {
    const spec = boxSpec(suite.source, { setup: ["echo installing; sleep 600"] });
    const command = shellCommand("echo ran");
    await suite.box.start(spec, command, suite.source);
    await read(suite.box, spec, command, ({ setup }) => /^installing$/m.test(setup));
    await suite.box.kill(spec.id, command.key);
    expect(await read(suite.box, spec, command)).toMatchObject({ stdout: "", ending: { end: "killed" } });
    expect(await suite.box.collect(spec.id)).toBeNull();
  });
}
