import { expect, test } from "vitest";
import { boxSpec, collected, read, shellCommand } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { exited } from "./commands.ts";
import { sandboxConformance } from "./conformance.ts";
import { docker, holdings } from "./docker.ts";

describeWith(["docker"], "container boxes", () => {
  const suite = sandboxConformance("container");
  const held = () => holdings(suite.sandbox.stateDir);

  async function begin(script) {
    const spec = boxSpec(suite.source);
    const command = shellCommand(`${script}; echo ready; sleep 600`);
    await suite.box.start(spec, command, suite.source);
    await read(suite.box, spec, command, ({ stdout }) => stdout !== "");
    return { spec, command };
  }

  test("a command is not root, has no capabilities, and is limited", async () => {
    const script = "id -u; grep -E 'CapBnd|NoNewPrivs' /proc/self/status; grep docker.internal /etc/hosts";
    const { stdout } = await suite.run(suite.shared, script, { env: { MODEL_KEY: "marker-of-a-key" } });
    expect(stdout).toMatch(/^1000\nCapBnd:\s0+\nNoNewPrivs:\s1\n[\d.]+\shost.docker.internal\n/);

    const inspected = docker("inspect", held().containerOf(suite.shared));
    expect(inspected).not.toContain("marker-of-a-key");
    const [{ HostConfig, Mounts, NetworkSettings }] = JSON.parse(inspected);
    expect(HostConfig).toMatchObject({ Init: true, NanoCpus: 1e9, Memory: 512 * 2 ** 20, PidsLimit: 256 });
    expect(Mounts).toEqual([]);
    expect(Object.keys(NetworkSettings.Networks)).toEqual(["bridge"]);
  });

  test.for([{}, { "not-for.sh": "x" }])(
    "a box's first command gets its variables as they are, beside %o",
    async (more) => {
      const VALUE = `it's "$HOME" \\\n\`id\``;
      const { stdout } = await suite.run(boxSpec(suite.source), 'printf %s "$VALUE$OLDPWD $PWD"', {
        env: { VALUE, ...more },
      });
      expect(stdout).toBe(`${VALUE} /beeverforge/workspace`);
    },
  );

  test("a command whose container stops is lost, and its work can still be collected", async () => {
    const { spec, command } = await begin("echo half >a.txt");
    docker("kill", held().containerOf(spec));
    expect(await read(suite.box, spec, command)).toMatchObject({
      stdout: "ready\n",
      ending: { end: "lost" },
    });
    docker("stop", held().containerOf(spec));
    expect(suite.source.receive(await collected(suite.box, spec.id)).changes).toEqual(["M a.txt"]);
  });

  test("a command whose container is removed is lost, and its workspace is not found", async () => {
    const { spec, command } = await begin("true");
    docker("rm", "--force", held().containerOf(spec));
    expect((await read(suite.box, spec, command)).ending).toEqual({ end: "lost" });
    await expect(suite.box.collect(spec.id)).rejects.toMatchObject({ code: "not_found" });
  });

  test("a command that uses up the box's processes can still be killed", async () => {
    const spec = boxSpec(suite.source, { limits: { cpus: 64, memoryMb: 512, processes: 40 } });
    const hog = `const more = () => child_process.spawn("sleep", ["600"]).on("error", () => {});
      console.log("ready"); setInterval(more, 1); for (let i = 0; i < 60; i++) more()`;
    const command = shellCommand("", { argv: ["node", "-e", hog], timeoutMs: 1500 });
    expect((await suite.sandbox.run(spec, command, suite.source)).ending).toEqual({ end: "timed_out" });
    expect((await suite.run(spec, "true")).ending).toEqual(exited(0));
  });

  test("removing every box leaves no container, not even a builder that a crash left", async () => {
    await Promise.all((await suite.box.list()).map((id) => suite.box.remove(id)));
    expect(held().containers()).toEqual([]);
  });
});
