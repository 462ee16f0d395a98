import { afterAll, beforeAll, expect, test } from "vitest";
import { paths } from "../../sandbox/container/layout.ts";
import { boxSpec, shellCommand, sourceRepository, unique } from "../support/boxes.ts";
import { describeWith } from "../support/components.ts";
import { sandboxProcess } from "../support/sandbox.ts";
import { eventually } from "../support/waiting.ts";
import { exited } from "./commands.ts";
import { docker, holdings } from "./docker.ts";

describeWith(["docker"], "standby boxes", () => {
  const TAKEN = "This box was started while the agent worked.";
  const credentials = { env: { REGISTRY_TOKEN: "a-token-for-setup" }, baseOnly: false };
  const project = {
    setup: ['echo $(cat package.json) $(printf %s "$REGISTRY_TOKEN" | wc -c) >>"$HOME/setups"'],
    afterCheckout: ['cat a.txt >>"$HOME/checkouts"'],
  };
  let sandbox = null;
  let source = null;
  let agent = null;
  const run = (spec, script, given = credentials) =>
    sandbox.run(spec, shellCommand(script, { setupCredentials: given }), source);
  const containers = () => holdings(sandbox.stateDir).containers();

  beforeAll(async () => {
    sandbox = await sandboxProcess("container", { capacity: 3 });
    source = sourceRepository(sandbox.folder, { "a.txt": "one\n", "package.json": "old" });
    // The prepared base is from an earlier commit than the base, as it is after any merge.
    const earlier = boxSpec(source, project);
    await run(earlier, "true");
    await sandbox.box.remove(earlier.id);
    source.base = source.commit({ "merged.txt": "meanwhile\n" });
    agent = boxSpec(source, project);
    await run(agent, 'echo agent | tee a.txt >"$HOME/agent"', { ...credentials, baseOnly: true });
  });
  afterAll(() => sandbox.dispose());

  /** Returns the standby's container, and a function that makes the spec of a box that may take it over. */
  async function standBy(more = {}) {
    const id = unique("standby");
    const like = (changes) =>
      boxSpec(source, { ...project, disposable: true, standby: id, ...more, ...changes });
    await sandbox.box.standBy(agent.id, like({ id }), Object.keys(credentials.env));
    const running = () => docker("ps", "--format", "{{.Names}}", "--filter", `name=${id}-\\w+$`);
    return { id, like, container: await eventually(running) };
  }

  async function removeAllButAgent() {
    const others = (await sandbox.box.list()).filter((id) => id !== agent.id);
    await Promise.all(others.map((id) => sandbox.box.remove(id)));
    expect(containers()).toEqual([holdings(sandbox.stateDir).containerOf(agent)]);
  }

  test("one of two gates takes it over, and finds just what the other finds in a new box", async () => {
    const { id, like, container } = await standBy();
    expect(docker("inspect", container)).not.toContain("a-token-for-setup");
    const commit = source.commit({ "a.txt": "two\n", "package.json": "new" });
    const script = "git rev-parse HEAD; git status --porcelain; cd; ls; cat setups checkouts; echo >used";
    const gates = [like({ commit }), like({ commit })];
    const results = await Promise.all(gates.map((gate) => run(gate, script)));

    for (const { stdout } of results)
      expect(stdout).toBe(`${commit}\ncheckouts\nsetups\nold 17\nnew 17\ntwo\n`);
    expect(results.filter(({ setup }) => setup.includes(TAKEN))).toHaveLength(1);
    expect(await sandbox.box.list()).not.toContain(id);
    expect(containers()).toContain(container);

    // The box that it became outlives a restart like any other.
    await sandbox.stop("SIGKILL");
    await sandbox.start();
    for (const gate of gates) expect((await run(gate, 'ls "$HOME/used"')).ending).toEqual(exited(0));
    await removeAllButAgent();
  });

  test.for([true, false])(
    "it checks out a commit that is sent ahead, and serves only that one: %s",
    async (isSame) => {
      const { id, like, container } = await standBy();
      const sent = source.commit({ "a.txt": `sent ${isSame}\n`, "package.json": "sent" });
      await sandbox.box.sendAhead(like({ id, commit: sent }), source);
      await eventually(() => docker("exec", container, "cat", `${paths.tree}/a.txt`).startsWith("sent"));
      const commit = isSame ? sent : source.commit({ "a.txt": "later\n" });
      const { setup, stdout } = await run(
        like({ commit }),
        "git rev-parse HEAD; git status --porcelain; tail -n 1 ~/setups",
      );
      expect([setup.includes(TAKEN), stdout]).toEqual([isSame, `${commit}\nsent 17\n`]);
      await removeAllButAgent();
    },
  );

  test("it is thrown away if the gate wants another kind of box", async () => {
    const { like, container } = await standBy();
    const { setup, stdout } = await run(like({ network: { mode: "none", hosts: [] } }), "ls /sys/class/net");
    expect(setup).not.toContain(TAKEN);
    expect(stdout).not.toContain("eth0");
    await eventually(() => !containers().includes(container));
    await removeAllButAgent();
  });

  test("its services run before the gate comes, and serve that gate", async () => {
    const serve = 'http.createServer((_, reply) => reply.end("served")).listen(8000)';
    const services = { web: { image: process.env.BASE_IMAGE, port: 8000, args: ["node", "-e", serve] } };
    const { like, container } = await standBy({ services });
    await eventually(() => containers().includes(`${container}.service.web`));
    const { setup, stdout } = await run(
      like(),
      `node -e 'http.get("http://web:8000", (it) => it.pipe(process.stdout))'`,
    );
    expect(setup).toContain(TAKEN);
    expect(stdout).toBe("served");
    await removeAllButAgent();
  });

  test("it is not used once its container has stopped", async () => {
    const { like, container } = await standBy();
    // Before it has a session, the sandbox would just start it again.
    await eventually(() => docker("top", container).includes("sh -s"));
    docker("kill", container);
    const { setup, stdout } = await run(like(), "cat a.txt");
    expect(setup).not.toContain(TAKEN);
    expect(stdout).toBe("one\n");
    await removeAllButAgent();
  });

  test("a full sandbox makes none, removes one for a real box, and keeps none through a restart", async () => {
    const [first, second] = [await standBy(), await standBy()];
    const third = unique("standby");
    await sandbox.box.standBy(agent.id, first.like({ id: third, standby: third }), []);
    expect(await sandbox.box.list()).toEqual([agent.id, first.id, second.id]);

    const real = boxSpec(source, project);
    expect((await run(real, "true")).ending).toEqual(exited(0));
    expect(await sandbox.box.list()).toEqual([agent.id, first.id, real.id]);
    expect(containers()).not.toContain(second.container);

    await sandbox.stop("SIGKILL");
    await sandbox.start();
    await eventually(async () => !(await sandbox.box.list()).includes(first.id));
    expect(containers()).not.toContain(first.container);
  });
});
