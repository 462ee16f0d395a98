import { expect, onTestFinished, test } from "vitest";
import { startFactory } from "../tests/support/factory.ts";
import { profileOf } from "./speed/profile.ts";
import { ratio, remark, report } from "./speed/report.ts";
import { filesOf, race, untilMerged } from "./speed/work.ts";

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 3);

/** Gives a function that lands so many cards, each with a file of its own, and gives the milliseconds until all are on main. */
async function landing(factory, validate) {
  const shop = await factory.project({
    files: filesOf(200),
    manifest: { merge_policy: "auto", validate },
    settings: { command: "echo done >note-$$-$(date +%s%N).txt" },
  });
  const cards = (count) => () =>
    untilMerged(
      shop.repo,
      async () => {
        const made = await Promise.all(Array.from({ length: count }, () => shop.card()));
        return async () => {
          for (const card of made) expect((await card.ends("done")).merged).toBe(true);
        };
      },
      count,
    );
  return Object.assign(cards, { shop });
}

async function factoryOf(slots) {
  const factory = await startFactory({ slots, embedded: true });
  onTestFinished(factory.stop);
  return factory;
}

test("eight cards", async () => {
  const factory = await factoryOf(8);
  const cards = await landing(factory, { test: "sleep 6" });
  const { one, eight } = await race({ one: cards(1), eight: cards(8) }, ROUNDS, 1);
  report(
    "Eight cards with a gate of 6 s",
    `${eight} ms, ${ratio(eight, one)} one card's ${one} ms`,
    eight <= one * 3,
  );
  remark(await profileOf(factory));
});

/** From the start of the first gate to the result of the last, in the project's latest job. */
async function gatesTime({ sql }, { name }) {
  const rows = await sql`
    select fact from facts where job_id = (select id from jobs where project = ${name} order by card desc limit 1) order by seq`;
  const facts = rows.map(({ fact }) => fact);
  return (
    facts.findLast(({ kind }) => kind === "gate").at - facts.find(({ name }) => name?.startsWith("gate: ")).at
  );
}

test("parallel gates", async () => {
  const factory = await factoryOf(8);
  const gate = { command: "sleep 4", parallel: true };
  const gated = async (validate) => {
    const cards = await landing(factory, validate);
    return () => cards(1)().then(() => gatesTime(factory, cards.shop));
  };
  const { one, three } = await race(
    { one: await gated({ test: "sleep 4" }), three: await gated({ test: gate, lint: gate, types: gate }) },
    ROUNDS,
    1,
  );
  report(
    "Three parallel gates of 4 s",
    `${three} ms, ${ratio(three, one)} one gate's ${one} ms`,
    three <= one * 1.3,
  );
});
