import { expect, test } from "vitest";
import { boxSpec, read, shellCommand } from "../support/boxes.ts";
import { exited } from "./commands.ts";

export function restartBehaviours(suite) {
  async function begin(script, changes) {
    const spec = boxSpec(suite.source);
    const command = shellCommand(`echo launch >>"$HOME/launches"; echo before; ${script}`, changes);
    await suite.box.start(spec, command, suite.source);
    await read(suite.box, spec, command, ({ stdout }) => stdout !== "");
    return { spec, command };
  }

  test.each(["SIGKILL", "SIGTERM"])(
    "commands outlive a sandbox that gets %s, and run once",
    async (signal) => {
      const endless = await begin("sleep 600");
      const finite = await begin("sleep 1; echo after; exit 7");
      const cut = read(suite.box, endless.spec, endless.command).catch((error) => error);
      await suite.sandbox.stop(signal);
      expect(await cut).toMatchObject({ code: "unavailable" });
      await expect(suite.box.list()).rejects.toMatchObject({ code: "unavailable" });
      await suite.sandbox.start();

      const result = await suite.sandbox.run(finite.spec, finite.command, suite.source);
      expect(result).toMatchObject({ stdout: "before\nafter\n", ending: exited(7) });
      expect((await suite.run(finite.spec, 'cat "$HOME/launches"')).stdout).toBe("launch\n");

      await suite.box.kill(endless.spec.id, endless.command.key);
      const killed = await read(suite.box, endless.spec, endless.command);
      expect(killed).toMatchObject({ stdout: "before\n", ending: { end: "killed" } });
    },
  );

  test("time limits hold across a restart", async () => {
    const [slow, silent] = await Promise.all([
      begin("sleep 600", { timeoutMs: 1200 }),
      begin("sleep 600", { silenceMs: 1200 }),
    ]);
    await suite.sandbox.stop("SIGKILL");
    await suite.sandbox.start();
    expect((await read(suite.box, slow.spec, slow.command)).ending).toEqual({ end: "timed_out" });
    expect((await read(suite.box, silent.spec, silent.command)).ending).toEqual({ end: "silent" });
  });

  test("a command that was still waiting for setup is not started, and can be started again", async () => {
    const spec = boxSpec(suite.source, { setup: ["echo installing; sleep 1; echo once >>installed"] });
    const command = shellCommand("cat installed");
    await suite.box.start(spec, command, suite.source);
    await read(suite.box, spec, command, ({ setup }) => /^installing$/m.test(setup));
    await suite.sandbox.stop("SIGKILL");
    await suite.sandbox.start();
    expect((await read(suite.box, spec, command)).ending).toEqual({ end: "not_started" });
    const result = await suite.sandbox.run(spec, command, suite.source);
    expect(result).toMatchObject({ stdout: "once\n", ending: exited(0) });
  });
}
