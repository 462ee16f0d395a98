import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandboxBox } from "../../adapters/box/sandbox.ts";
import { sourceOf } from "../../adapters/git/bundles.ts";
import { Mirror } from "../../adapters/git/mirror.ts";
import { defaultProjectSettings } from "../../core/contracts/projects/project.ts";
import { loadManifest } from "../../core/formats/manifest/manifest.ts";
import { gateCommand } from "../../functions/boxes/gate-command.ts";
import { readOutput } from "../../functions/boxes/output.ts";
import { boxSpec } from "../../functions/boxes/spec.ts";
import { startSandbox } from "../../sandbox/server.ts";
import { onBothEngines } from "../support/factory.ts";
import { repositoryAt } from "../support/repository.ts";
import { eventually, isRunning } from "../support/waiting.ts";

const auto = { merge_policy: "auto" };
const holdingAgent = { implement: "echo before; echo hello >hello.txt; hold working; echo after" };

onBothEngines(
  "restarts, with one slot",
  (factory) => {
    async function inMidPass(manifest = {}) {
      const shop = await factory.project({ manifest, agent: holdingAgent });
      const card = await shop.card();
      await eventually(async () => shop.agent.holding("working") && (await card.log()).includes("before"));
      return { shop, card };
    }

    test("a worker and a sandbox killed in mid-pass give one launch, one log and one pull request", async () => {
      const { shop, card } = await inMidPass();
      const change = factory.act("project.set", { name: shop.name, harness: "claude_code" });
      await expect(change).rejects.toThrow("is running in a box");
      await factory.kill("worker");
      await factory.kill("sandbox");
      shop.agent.release("working");
      const job = await card.waitsOn("merge");
      expect(shop.agent.launches()).toEqual(["implement"]);
      expect(await card.log()).toBe("before\nafter\n");
      expect(shop.repo.branches()).toEqual([job.branch, "main"]);
      expect(await factory.sql`select number from pull_requests where project = ${shop.name}`).toHaveLength(
        1,
      );
    });

    test("when worker and agent both die, the pass is lost, its work is kept and the next card starts", async () => {
      const { shop, card } = await inMidPass();
      const other = await factory.project({ manifest: auto });
      const next = await other.card();
      expect((await next.show()).blocked).toBe("It waits for a free slot.");
      await factory.halt("SIGKILL");
      const group = execFileSync("ps", ["-o", "pgid=", "-p", String(shop.agent.holding("working"))]);
      process.kill(-Number(group), "SIGKILL");
      await factory.start();

      expect((await card.waitsOn("pass_lost")).hasWork).toBe(true);
      await next.ends("done");
      expect(shop.agent.launches()).toEqual(["implement"]);
      shop.agent.release("working");
      await card.answer("resume");
      await card.waitsOn("merge");
    });

    test("a sandbox killed during setup launches the agent once, afterwards", async () => {
      const gate = join(factory.dir, "setting-up");
      const shop = await factory.project({
        manifest: { setup: `test -e ${gate} || { touch ${gate}; sleep 600; }` },
      });
      const card = await shop.card();
      await eventually(() => existsSync(gate));
      await factory.kill("sandbox");
      await card.waitsOn("merge");
      expect(shop.agent.launches()).toEqual(["implement"]);
    });

    test("a box that a crash left behind is removed, and a live job's is not", async () => {
      const { shop, card } = await inMidPass();
      const [live] = factory.boxes();
      await factory.halt();
      const stateDir = join(factory.home, "sandbox");
      const sandbox = await startSandbox({
        host: "127.0.0.1",
        port: 0,
        token: "t",
        stateDir,
        defaultImage: null,
        toolboxDir: null,
        packageRoot: ".",
        processBoxes: true,
        keepBasesMs: 86_400_000,
      });
      const box = sandboxBox("process", { url: `http://127.0.0.1:${sandbox.port}`, token: "t" });
      const at = { id: live.replace(/-.*/, "-1"), base: shop.repo.tip(), commit: shop.repo.tip() };
      const spec = boxSpec({ ...defaultProjectSettings, name: shop.name }, loadManifest("").manifest, at);
      await box.start(
        spec,
        gateCommand("1", { command: "true", timeoutMs: 60_000 }),
        sourceOf({
          mirror: new Mirror(join(shop.repo.path, ".git")),
          forge: { remote: async () => ({ url: shop.repo.path }) },
        }),
      );
      await readOutput(box.follow(spec.id, "1", new AbortController().signal), [], {});
      await sandbox.close();
      expect(factory.boxes()).toHaveLength(2);

      await factory.start();
      await eventually(() => factory.boxes().length === 1);
      shop.agent.release("working");
      await card.waitsOn("merge");
      expect(shop.agent.launches()).toEqual(["implement"]);
    });

    test("a stop in mid-pass kills the box, keeps the work, and pushes nothing", async () => {
      const { shop, card } = await inMidPass(auto);
      expect((await card.act("card.stop")).job.costUsd).toBeNull();
      const job = await card.ends("stopped");
      expect(isRunning(shop.agent.holding("working"))).toBe(false);
      expect(factory.boxes()).toEqual([]);
      expect(shop.repo.branches()).toEqual(["main"]);
      expect(shop.repo.merges()).toEqual([]);
      expect((await card.act("card.work")).commit).toBe(job.head);
    });

    test("an answer given while the worker is down is acted on", async () => {
      const shop = await factory.project();
      const card = await shop.card();
      await card.waitsOn("merge");
      process.kill(factory.pid("worker"), "SIGSTOP");
      expect((await card.answer("merge")).job.wait).toBeNull();
      await factory.kill("worker");
      await card.ends("done");
      expect(shop.repo.merges()).toHaveLength(1);
    });

    test("a worker killed after a push, a merge and a tag have each acted repeats none of them", async () => {
      const shop = await factory.project({
        manifest: { ...auto, environments: { prod: { deploy_ref: "prod" } } },
      });
      const bare = repositoryAt(`${shop.repo.path}.git`);
      shop.repo.git("clone", "--quiet", "--bare", ".", bare.path);
      await factory.act("project.set", { name: shop.name, repo: bare.path });
      // The repository's own hook holds each push open once it has taken effect, so its reply never arrives.
      const hook = `#!/bin/sh\nread old new ref; echo $ref >>pushes; kind=$(echo $ref | cut -d/ -f3 | cut -c1-4)
        touch $kind.acted; while [ ! -e $kind.go ]; do sleep 0.1; done\n`;
      writeFileSync(join(bare.path, "hooks/post-receive"), hook, { mode: 0o755 });
      async function killAfter(kind, meanwhile) {
        await eventually(() => existsSync(join(bare.path, `${kind}.acted`)));
        await meanwhile?.();
        await factory.kill("worker");
        bare.write({ [`${kind}.go`]: "" });
      }

      const card = await shop.card();
      await killAfter("beev");
      await killAfter("main");
      const { branch } = await card.waitsOn("promote");
      await card.answer("approve");
      await killAfter("v0.1", () => card.act("card.stop"));
      expect((await card.ends("stopped")).release).toEqual({ tag: "v0.1.0", commit: bare.tip() });
      const deleted = `refs/heads/${branch}`;
      expect(bare.onDisk("pushes").trim().split("\n")).toEqual([
        deleted,
        "refs/heads/main",
        "refs/tags/v0.1.0",
        deleted,
      ]);
      expect(await factory.sql`select number from pull_requests where project = ${shop.name}`).toHaveLength(
        1,
      );
    });

    test("a free slot goes to resumed jobs first, then to projects in rotation, in board order", async () => {
      const order = join(factory.dir, "order");
      const agent = {
        implement: `sed -n 's/^# //p' $PROMPT >>${order}; touch $N`,
        adjust: `echo resumed >>${order}; touch again`,
      };
      const [a, b] = [await factory.project({ agent }), await factory.project({ agent })];
      const early = await a.card("early");
      await early.waitsOn("merge");
      const blocker = await inMidPass();
      const cards = [await a.card("a2"), await a.card("a1"), await b.card("b1"), await b.card("b2")];
      await cards[1].act("card.move", { column: "todo", top: true });
      await early.answer("adjust", { note: "Again" });
      await eventually(async () => (await early.show()).job?.status === "Waiting for a slot.");
      // Reading the board many times at once starts no card twice.
      await Promise.all(
        cards.map(() => factory.act("event.send", { name: "board.changed", data: { project: a.name } })),
      );
      blocker.shop.agent.release("working");
      for (const card of cards) await card.waitsOn("merge");
      expect(a.repo.onDisk("../order").trim().split("\n")).toEqual([
        "early",
        "resumed",
        "b1",
        "a1",
        "b2",
        "a2",
      ]);
    });
  },
  { slots: 1 },
);
