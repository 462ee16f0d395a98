import { Hono } from "hono";
import type { PanelServices } from "../action.ts";
import { type OutputOf, perform } from "../catalog.ts";
import { authenticate } from "./sessions.ts";

type Sample = [labels: Record<string, string>, value: number];

function seriesOf({
  ready,
  live,
  ended,
  board,
  undelivered,
  spentUsd,
  capUsd,
}: OutputOf<"vitals">): [string, string, Sample[]][] {
  const ofLive = (field: "jobs" | "oldestSeconds"): Sample[] =>
    live.map((it) => [{ project: it.project, state: it.state, cause: it.cause ?? "" }, it[field]]);
  const sum = (field: "slots" | "overdue"): Sample[] => [[{}, live.reduce((all, it) => all + it[field], 0)]];
  return [
    ["ready", "Whether database, worker, engine and a sandbox answer", [[{}, Number(ready)]]],
    ["jobs", "Jobs that have not ended", ofLive("jobs")],
    ["jobs_oldest_seconds", "The longest that one of them has gone without a fact", ofLive("oldestSeconds")],
    ["jobs_overdue", "Jobs that no worker or engine takes up", sum("overdue")],
    ["jobs_ended_total", "Jobs that have ended", ended.map(({ jobs, ...labels }) => [labels, jobs])],
    ["slots_used", "Slots that jobs hold", sum("slots")],
    ["cards", "Cards on the boards", board.map(({ cards, ...labels }) => [labels, cards])],
    ["messages_undelivered", "Messages that wait for an add-on", [[{}, undelivered]]],
    [
      "spent_today_usd",
      "The known spend of this UTC day, with estimates for models without a price",
      [[{}, spentUsd]],
    ],
    ["daily_cap_usd", "The daily cap", [[{}, capUsd ?? Infinity]]],
  ];
}

/** All is read from Postgres at each scrape, so one target covers every worker. */
export const prometheusRoutes = (services: PanelServices): Hono =>
  new Hono().get("/metrics", async (c) => {
    const person = await authenticate(services, c);
    const vitals = (await perform({ ...services, person }, "vitals", {})) as OutputOf<"vitals">;
    const { Counter, Gauge, Registry } = await import("prom-client");
    const registry = new Registry();
    for (const [name, help, samples] of seriesOf(vitals)) {
      const about = {
        name: `beeverforge_${name}`,
        help,
        labelNames: Object.keys(samples[0]?.[0] ?? {}),
        registers: [registry],
      };
      const metric = name.endsWith("_total") ? new Counter(about) : new Gauge(about);
      // Without labels, it would show a 0 that belongs to no project.
      if (samples.length === 0) metric.remove({});
      for (const [labels, value] of samples)
        metric instanceof Gauge ? metric.set(labels, value) : metric.inc(labels, value);
    }
    return c.body(await registry.metrics(), 200, { "Content-Type": registry.contentType });
  });
