import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { onHost } from "../tests/support/hosts.ts";
import { eventually } from "../tests/support/waiting.ts";

const [ISSUES, PULLS, LABELS] = [500, 20, 7];
/** Long enough for the slowest routine: the list of all open issues, every 10 minutes. */
const MINUTES = Number(process.env.BENCH_MINUTES ?? 11);

onHost(
  "github",
  "polling, at the default interval",
  (world) => {
    test("an idle project, and then new labels", { timeout: (MINUTES + 20) * 60_000 }, async () => {
      const { host, factory } = world;
      const shop = await world.project({
        agent: { implement: 'echo hello >"file-$$"' },
        settings: { maxWaitingPullRequests: 100 },
      });
      const ids = [];
      for (let n = 0; n < ISSUES; n++)
        ids.push(
          await shop.repo.openIssue({
            title: `Issue ${n}`,
            body: "Words. ".repeat(100),
            labels: n < PULLS ? ["beeverforge"] : [],
          }),
        );
      const board = () => factory.act("card.list", { project: shop.name });
      await eventually(
        async () => (await board()).filter(({ job }) => job?.wait).length === PULLS,
        10 * 60_000,
      );
      expect(await board()).toHaveLength(ISSUES);
      await sleep(60_000);

      const before = host.requests.length;
      await sleep(MINUTES * 60_000);
      const idle = host.requests.slice(before);
      const perHour = (requests) => Math.round((requests.length * 60) / MINUTES);

      const delays = [];
      for (const [index, id] of ids.slice(-LABELS).entries()) {
        // Spread over the interval between two polls.
        await sleep((index * 10_000) / LABELS);
        const labelledAt = Date.now();
        await shop.repo.label(id, "beeverforge");
        await eventually(async () => (await shop.at(id).show()).job);
        delays.push((Date.now() - labelledAt) / 1000);
      }
      delays.sort((a, b) => a - b);
      console.table({
        "minutes measured": MINUTES,
        "rate-limited requests an hour": perHour(idle.filter(({ counted }) => counted)),
        "all requests an hour": perHour(idle),
        "label to job, median (s)": delays[Math.floor(LABELS / 2)],
        "label to job, slowest (s)": delays.at(-1),
      });
    });
  },
  { pollSeconds: 10, slots: 2 },
);
