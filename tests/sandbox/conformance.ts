import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { boxConformance } from "../ports/box-conformance.ts";
import { boxSpec, collected, shellCommand } from "../support/boxes.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { restartBehaviours } from "./restarts.ts";

/** What every box does, and what the sandbox service adds to that for each of its kinds. */
export function sandboxConformance(kind) {
  // These hooks run last to first.
  afterAll(() => suite.sandbox.dispose());
  const suite = boxConformance(async () => {
    const sandbox = await sandboxProcess(kind, { env: { SANDBOX_SECRET: "of the sandbox" } });
    return { sandbox, box: sandbox.box };
  });

  test.runIf(existsSync("/proc/self/status"))(
    "600 MB of output do not fill the sandbox's memory",
    async () => {
      const spec = boxSpec(suite.source);
      const command = shellCommand("head -c 600000000 /dev/zero");
      await suite.box.start(spec, command, suite.source);
      let bytes = 0;
      for await (const output of suite.box.follow(spec.id, command.key, new AbortController().signal)) {
        if (output.stream === "stdout") bytes += output.data.length;
      }
      await suite.box.remove(spec.id);
      expect(bytes).toBe(600_000_000);
      const peakKb = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${suite.sandbox.pid()}/status`, "utf8"))[1];
      expect(Number(peakKb)).toBeLessThan(300 * 1024);
    },
  );

  test("work survives the loss of the clone's .git and of the sandbox's cache", async () => {
    const spec = boxSpec(suite.source);
    await suite.run(spec, "git gc -q --prune=now; rm -rf .git; echo uno >a.txt");
    rmSync(join(suite.sandbox.stateDir, "commits"), { recursive: true });
    expect(suite.source.receive(await collected(suite.box, spec.id)).changes).toEqual(["M a.txt"]);
    expect((await suite.run(boxSpec(suite.source), "cat a.txt")).stdout).toBe("one\n");
  });

  describe("restarts", () => restartBehaviours(suite));
  return suite;
}
