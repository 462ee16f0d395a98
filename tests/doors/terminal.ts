import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify, stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { shellWord } from "../../core/formats/shell.ts";
import { CLI } from "../support/cli.ts";
import { deployedProject } from "../support/deployer.ts";
import { createRepository, MANIFEST } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

const ESCAPE = "\x1b";

export function terminalTests(factory) {
  /** util-linux's `script` gives the CLI a real terminal, 60 columns wide. `typed` answers a question, and `secret` a prompt. */
  async function onTerminal(args, { env, typed, secret, onOutput } = {}) {
    const command = `stty cols 60; ${[process.execPath, CLI, ...args].map(shellWord).join(" ")}`;
    const running = promisify(execFile)(
      "script",
      ["--quiet", "--return", "--command", command, "/dev/null"],
      {
        cwd: factory.dir,
        env: { PATH: process.env.PATH, TERM: "xterm", BEEVERFORGE_HOME: factory.home, ...env },
      },
    );
    running.child.stdout.on("data", async (data) => {
      if (data.includes("[y/N]"))
        running.child.stdin.write(typeof typed === "function" ? await typed() : typed);
      else if (secret && data.endsWith(": ")) running.child.stdin.write(secret);
      onOutput?.(data);
    });
    return (await running).stdout;
  }
  const onLinux = test.runIf(process.platform === "linux");

  onLinux("only a terminal gets colour and headings, and a title's escapes get nowhere", async () => {
    const shop = await factory.project();
    await shop.card(`${ESCAPE}[41mRed${ESCAPE}]0;owned\x07`, "", false);
    await shop.card("帽子", "", false);
    const list = ["card", "list", shop.name];
    const [coloured, plain, piped, json] = await Promise.all([
      onTerminal(list),
      onTerminal(list, { env: { NO_COLOR: "1" } }),
      factory.cli(list),
      onTerminal([...list, "--json"]),
    ]);
    expect(piped.stdout).toBe("#1  Backlog  Red\n#2  Backlog  帽子\n");
    expect(plain).toBe("CARD  COLUMN   TITLE  STATUS\r\n#1    Backlog  Red\r\n#2    Backlog  帽子\r\n");
    expect(coloured).toContain(`${ESCAPE}[2mBacklog${ESCAPE}[22m`);
    expect([stripVTControlCharacters(coloured), /41m|owned/.test(coloured)]).toEqual([plain, false]);
    expect(JSON.parse(json)).toEqual(await factory.act("card.list", { project: shop.name }));
  });

  onLinux("a terminal is asked before the commit, and sees what a gate prints while it runs", async () => {
    const go = join(factory.dir, "asked/go");
    const makefile = `test:\n\t@echo at $$((1+1)); until test -e ${go}; do sleep 0.1; done\n`;
    const repo = createRepository(join(factory.dir, "asked"), { Makefile: makefile });
    await factory.act("project.add", { name: "asked", repo: repo.path, box: "process", command: "true" });
    await onTerminal(["project", "init", "asked"], { typed: "\n" });
    expect(repo.show(MANIFEST)).toBeNull();
    await onTerminal(["project", "init", "asked"], { typed: "y\n" });
    const onOutput = (data) => data.includes("at 2") && repo.write({ go: "" });
    const proof = await onTerminal(["doctor", "asked", "--prove"], { onOutput });
    expect(stripVTControlCharacters(proof)).toMatch(
      /Running the gate test: make test +at 2.*ok +asked: gate test/s,
    );
  });

  onLinux("a terminal asks before it replaces a credential's value", async () => {
    const keep = (value) => factory.act("credential.set", { name: "ASKED_FOR", value, replace: false });
    const set = (typed) => onTerminal(["credential", "set", "asked-for"], { secret: "second\n", typed });
    await keep("first");
    await expect(set("\n")).rejects.toMatchObject({ stdout: expect.stringContaining("Nothing was changed") });
    await keep("first");
    await set("y\n");
    await expect(keep("first")).rejects.toThrow("another value");
  });

  onLinux("a terminal agrees to a release's question as it is now, and to no later one", async () => {
    const shop = await deployedProject(factory);
    const approve = ({ id }, options, ...more) =>
      onTerminal(["answer", shop.name, `${id}`, "approve", ...more], options);
    const refused = (words) => ({ stdout: expect.stringMatching(words) });
    const first = await shop.card();
    const { wait } = await first.waitsOn("promote");
    const second = await shop.card();
    await second.waitsOn("promote");
    await approve(first, { typed: "n\n" }, "--wait", `${wait.id}`, "--input", '{"version": "3.0.0"}');
    await first.ends("done");
    await second.waitsOn("promote");
    await expect(approve(second, { typed: "\n" })).rejects.toMatchObject(
      refused(/as v3\.0\.1\?.*as version 3\.0\.1\?.*Nothing was answered/s),
    );

    const afterAnotherTag = async () => {
      shop.repo.git("tag", "v4.0.0", "v3.0.0^{}");
      await eventually(async () => (await second.show()).job.wait?.proposedVersion === "4.0.1");
      return "y\n";
    };
    await expect(approve(second, { typed: afterAnotherTag })).rejects.toMatchObject(
      refused(/waits for something else/),
    );
    await approve(second, { typed: "y\n" });
    await second.ends("done");
    expect(shop.repo.tags()).toEqual(["v1.0.0", "v3.0.0", "v4.0.0", "v4.0.1"]);
  });

  test("pickup is paused, and cards are ordered, found and reported on", async () => {
    const shop = await factory.project();
    const out = async (...args) => (await factory.cli(args)).stdout;
    expect(await out("pickup", "pause", shop.name, "--note", "Freeze")).toMatch(/paused by admin .* Freeze/);
    const [first, second] = [await shop.card("Sell umbrellas"), await shop.card("Sell caps", "", false)];
    await out("card", "move", shop.name, second.id, "todo", "--before", first.id);
    expect((await factory.act("card.list", { project: shop.name })).map(({ id }) => id)).toEqual([2, 1]);
    await first.act("card.move", { column: "backlog" });
    await out("pickup", "resume", shop.name);
    await second.waitsOn("merge");
    await second.answer("merge");
    await second.ends("done");
    expect(
      await Promise.all([
        out("card", "search", "sell", "umbrellas"),
        out("releases", shop.name),
        out("insights", "--project", shop.name),
      ]),
    ).toEqual([
      `${shop.name} #1  Backlog  Sell umbrellas\n`,
      expect.stringMatching(/#2 +Sell caps +merge +admin/),
      expect.stringMatching(/1 only approved.*100%.*unknown/s),
    ]);
  });
}
