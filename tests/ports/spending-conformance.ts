import { expect, test } from "vitest";

const HOUR = 3_600_000;

/** `set` stores keys by name, and `reopen` gives the same pool as another worker would see it. */
export function tokenPoolConformance(setUp) {
  const names = async (pool, families, times) =>
    times ? [(await pool.take(families))?.name ?? null, ...(await names(pool, families, times - 1))] : [];

  test("a family's keys take turns, and no other family's or vendor's is given out", async () => {
    const { pool, set } = await setUp();
    await set("A_KEY", "A_KEY_2", "A_KEY_OLD", "A_TOKEN", "B_KEY");
    expect(await names(pool, ["A_KEY", "A_TOKEN"], 3)).toEqual(["A_KEY", "A_KEY_2", "A_KEY"]);
    expect(await pool.take(["B_KEY"])).toEqual({ name: "B_KEY", value: "value of B_KEY" });
    expect([await pool.take(["C_KEY"]), await pool.keys(["C_KEY"])]).toEqual([null, []]);
  });

  test("a pause holds for every worker, is never shortened, and passes on to the next family", async () => {
    const { pool, set, reopen } = await setUp();
    await set("A_KEY", "A_KEY_2", "A_TOKEN");
    const [until, families] = [Date.now() + HOUR, ["A_KEY", "A_TOKEN"]];
    await pool.pause("A_KEY", until);
    await pool.pause("A_KEY", until - 1000);
    expect(await names(reopen(), families, 2)).toEqual(["A_KEY_2", "A_KEY_2"]);
    await pool.pause("A_KEY_2", until);
    expect(await names(reopen(), families, 1)).toEqual(["A_TOKEN"]);
    await pool.pause("A_TOKEN", until);
    expect(await reopen().take(families)).toBeNull();
    expect((await reopen().keys(families)).map((key) => key.pausedUntil)).toEqual([until, until, until]);
  });

  test("a pause ends by itself", async () => {
    const { pool, set } = await setUp();
    await set("A_KEY");
    await pool.pause("A_KEY", Date.now() - HOUR);
    expect(await names(pool, ["A_KEY"], 1)).toEqual(["A_KEY"]);
  });
}

export function sessionStoreConformance(setUp) {
  const saved = (id, files) => ({
    ...{ task: "t", prompt: "p", box: "b", place: "b", files: Buffer.from(files) },
    session: { id, paths: [".cli"], counted: { costUsd: 0.5, tokens: null } },
  });

  test("a job's latest session reads back byte for byte, until it is dropped", async () => {
    const { store, jobs } = await setUp();
    expect(await store.load(jobs[0])).toBeNull();
    await store.save(jobs[0], saved("first", [1]));
    await store.save(jobs[0], saved("second", [0, 255]));
    await store.save(jobs[1], saved("other", [2]));
    expect(await store.load(jobs[0])).toEqual(saved("second", [0, 255]));
    await store.drop(jobs[0]);
    await store.drop(jobs[0]);
    expect([await store.load(jobs[0]), await store.load(jobs[1])]).toEqual([null, saved("other", [2])]);
  });
}

export function metricsSinkConformance(setUp) {
  const tokens = { input: 1, cacheRead: 2, cacheWrite: 3, output: 4 };
  const pass = (key, project, day, costs) => ({
    ...{ jobId: project, key, project, card: 1, role: "implement", harness: "codex" },
    startedAt: Date.parse(day),
    endedAt: Date.parse(day) + 5000,
    models: Object.entries(costs).map(([model, costUsd]) => ({ model, tokens, costUsd })),
  });

  test("passes add up by group, a repeated one counts once, and an unknown cost is never 0", async () => {
    const { sink } = await setUp();
    const twice = pass(1, "shop", "2026-01-01", { large: 2, small: 0.5 });
    const later = [pass(2, "shop", "2026-01-02", { large: 1 }), pass(1, "blog", "2026-01-02", { own: null })];
    for (const metric of [twice, twice, ...later]) await sink.record(metric);

    expect(await sink.totals({ by: ["day"] })).toMatchObject([
      { group: { day: "2026-01-01" }, passes: 1, costUsd: 2.5, seconds: 5, tokens: { output: 8 } },
      { group: { day: "2026-01-02" }, passes: 2, costUsd: null, knownCostUsd: 1, seconds: 10 },
    ]);
    expect(await sink.totals({ by: ["project", "model"], project: "shop" })).toMatchObject([
      { group: { project: "shop", model: "large" }, passes: 2, costUsd: 3 },
      { group: { project: "shop", model: "small" }, passes: 1, costUsd: 0.5, tokens },
    ]);
    expect(await sink.totals({ by: ["role"], from: "2026-01-01", to: "2026-01-01" })).toMatchObject([
      { passes: 1 },
    ]);
    expect(await sink.totals({ by: ["role"], from: "2026-01-03" })).toEqual([]);
  });
}
