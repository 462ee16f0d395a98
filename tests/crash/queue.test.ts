import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { describeWith } from "../support/components.ts";
import { startFactory } from "../support/factory.ts";
import { eventually } from "../support/waiting.ts";
import { everywhere, onInngest } from "./faults.ts";
import { seeded } from "./scenarios.ts";

const SEED = Number(process.env.CRASH_SEED ?? 1);
const CARDS = 5;

/** Cards 2 and 3 are red together until one is repaired. Each gate notes the trees that it has passed. */
async function queueOf(factory) {
  const noting = (name) => `sleep 1; git rev-parse 'HEAD^{tree}' >>${join(factory.dir, name)}`;
  const shop = await factory.project({
    manifest: {
      validate: {
        test: `test ! -e card2 -o ! -e card3 -o -e mended; ${noting("test")}`,
        lint: { command: noting("lint"), parallel: true },
      },
    },
    agent: {
      implement: `touch "$(grep -m 1 -o 'Add card[0-9]' "$PROMPT" | cut -c 5-)"`,
      repair: "touch mended",
    },
  });
  const cards = [];
  for (let number = 1; number <= CARDS; number++) cards.push(await shop.card(`Add card${number}`));
  for (const card of cards) await card.waitsOn("merge");
  shop.repo.commit({ "news.txt": "The base has moved.\n" });
  return { shop, cards };
}

/** Approves each merge that is asked for, and gives the job when it has ended or waits for anything else. */
const approving = (card) =>
  eventually(async () => {
    const { job } = await card.show();
    if (job.wait?.cause !== "merge") return (job.outcome || job.wait) && job;
    await card.answer("merge", { wait: job.wait.id });
  }, 900_000);

for (const [engine, needs] of [
  ["in-process", []],
  ["inngest", ["inngest", "redis"]],
])
  describeWith(needs, `the merge queue, ${engine}`, () => {
    test("lands each card once and only gated trees, whatever is killed", async ({
      expect,
      onTestFinished,
    }) => {
      const factory = await startFactory({ engine, embedded: true, server: { durable: true } });
      onTestFinished(factory.stop);
      const { shop, cards } = await queueOf(factory);
      const random = seeded(SEED);
      const { "cut the forge off": _, ...kinds } = { ...everywhere, ...(engine === "inngest" && onInngest) };
      const due = Object.keys(kinds)
        .flatMap((name) => [name, name])
        .map((name) => [random(), name])
        .sort((a, b) => a[0] - b[0]);
      const facts = () => eventually(async () => (await factory.sql`select from facts`).length);

      let jobs = null;
      const ended = Promise.all(cards.map(approving)).then((all) => (jobs = all));
      const faults = [];
      for (const [, name] of due) {
        const wanted = (await facts()) + 2 + Math.floor(random() * 10);
        await eventually(async () => jobs || (await facts()) >= wanted, 600_000);
        await sleep(random() * 200);
        if (jobs) break;
        if ((await kinds[name]({ factory }, shop)) !== false) faults.push(name);
        await factory.ready();
      }
      await ended;
      console.log(`The merge queue, ${engine}: ${faults.length} faults.`);

      expect(jobs.map(({ outcome, wait }) => outcome ?? wait.message)).toEqual(Array(CARDS).fill("done"));
      const landed = shop.repo.git("log", "--first-parent", "--merges", "--format=%T", "main").split("\n");
      expect(landed).toHaveLength(CARDS);
      for (const gate of ["test", "lint"])
        expect(readFileSync(join(factory.dir, gate), "utf8").split("\n")).toEqual(
          expect.arrayContaining(landed),
        );
      expect(shop.agent.launches().toSorted()).toEqual([...Array(CARDS).fill("implement"), "repair"]);
      expect(jobs.some(({ steps }) => steps.some(({ name }) => name === "gate: test (ahead)"))).toBe(true);
      expect(faults.length).toBeGreaterThanOrEqual(5);
      await eventually(() => factory.boxes().length === 0);
    });
  });
