import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sharedFactory } from "../support/factory.ts";
import { repositoryAt } from "../support/repository.ts";
import { eventually } from "../support/waiting.ts";

describe("a factory that is operated", () => {
  const factory = sharedFactory({ env: { BEEVERFORGE_LOG_FORMAT: "json", BEEVERFORGE_KEEP_LOGS_DAYS: "7" } });
  const auto = { merge_policy: "auto" };
  /** All but what `up` itself prints on standard output. */
  const logged = () =>
    factory.output
      .trim()
      .split("\n")
      .filter((line) => !/^(BeeverForge is ready|Sign in:)/.test(line))
      .map((line) => JSON.parse(line));

  test("/metrics counts jobs, waits and slots, for whoever has a token", async () => {
    const scrape = (token) =>
      fetch(`${factory.url}/metrics`, { headers: token ? { authorization: `Bearer ${token}` } : {} });
    const { token } = await factory.act("token.create", { scopes: ["read"] });
    expect((await scrape()).status).toBe(401);
    expect(await (await scrape(token)).text()).not.toMatch(/^beeverforge_jobs(_ended_total)?[ {]/m);
    const shop = await factory.project({
      agent: { implement: '[ $N -lt 3 ] || hold work; touch "file-$N"' },
    });
    const merged = await shop.card();
    await merged.waitsOn("merge");
    await merged.answer("merge");
    await merged.ends("done");
    await (await shop.card()).waitsOn("merge");
    const working = await shop.card();
    await eventually(() => shop.agent.holding("work"));

    const response = await scrape(token);
    expect(response.headers.get("content-type")).toContain("text/plain; version=0.0.4");
    const of = `project="${shop.name}"`;
    expect((await response.text()).split("\n")).toEqual(
      expect.arrayContaining(
        [
          "ready 1",
          "slots_used 1",
          "jobs_overdue 0",
          "daily_cap_usd 100",
          `jobs{${of},state="person",cause="merge"} 1`,
          `jobs{${of},state="working",cause=""} 1`,
          `jobs_ended_total{${of},outcome="done"} 1`,
          `cards{${of},column="done"} 1`,
        ].map((it) => `beeverforge_${it}`),
      ),
    );
    shop.agent.release("work");
    await working.waitsOn("merge");
  });

  test("every line of the log is JSON, names its job, and holds nobody's text", async () => {
    const shop = await factory.project({ manifest: auto });
    const { id } = await (await shop.card("A private title")).ends("done");
    await factory.kill("sandbox");
    expect(logged()).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          level: "info",
          service: "worker",
          msg: "effect finished",
          job: id,
          project: shop.name,
          effect: "merge",
        }),
        expect.objectContaining({
          level: "warn",
          service: "up",
          msg: expect.stringContaining("The sandbox ended"),
        }),
      ]),
    );
    expect(factory.output).not.toContain("private title");
  });

  test("SIGTERM lets a push that is under way record its result, and every service stops cleanly", async () => {
    const shop = await factory.project({ manifest: auto });
    const bare = repositoryAt(`${shop.repo.path}.git`);
    shop.repo.git("clone", "--quiet", "--bare", ".", bare.path);
    writeFileSync(
      join(bare.path, "hooks/post-receive"),
      "#!/bin/sh\n[ -e pushing ] || { touch pushing; sleep 2; }\n",
      { mode: 0o755 },
    );
    await factory.act("project.set", { name: shop.name, repo: bare.path });
    const card = await shop.card();
    await eventually(() => existsSync(join(bare.path, "pushing")));
    await factory.halt("SIGTERM");

    const stopped = logged().filter(({ msg }) => msg === "stopped");
    expect(stopped.map(({ service, clean }) => `${service} ${clean}`)).toEqual([
      "panel true",
      "worker true",
      "sandbox true",
    ]);
    expect(
      await factory.sql`select from facts join jobs on id = job_id where project = ${shop.name} and fact ->> 'kind' = 'publish'`,
    ).toHaveLength(1);
    expect(bare.merges()).toEqual([]);
    await factory.start();
    await card.ends("done");
  });

  test("only the logs of jobs that ended long ago are removed, and they say so", async () => {
    const shop = await factory.project({ agent: { implement: 'echo said so; touch "file-$N"' } });
    const [old, recent, waiting] = [await shop.card(), await shop.card(), await shop.card()];
    for (const card of [old, recent, waiting]) await card.waitsOn("merge");
    for (const card of [old, recent]) await card.answer("discard").then(() => card.ends("discarded"));
    await factory.sql`update jobs set updated_at = now() - interval '8 days' where project = ${shop.name} and card <> ${recent.id}`;
    await factory.kill("worker");
    await eventually(async () => (await old.log()).includes("removed 7 days after"));
    expect(
      (await Promise.all([old, recent, waiting].map((card) => card.log()))).map((log) =>
        log.includes("said so"),
      ),
    ).toEqual([false, true, true]);
  });
});
