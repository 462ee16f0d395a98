import { expect, onTestFinished, test } from "vitest";
import { startFactory } from "../tests/support/factory.ts";
import { ROUNDS, ratio, report } from "./speed/report.ts";
import { median, ours, race } from "./speed/work.ts";

const CARDS = 2000;

/** What card `n` depends on, in SQL. The cards 2 to `last` are in To do, and card 1 stays in Backlog. */
const shapes = {
  "a chain": "array[n - 1]",
  "a chain from the bottom": "array[case when n = last then 1 else n + 1 end]",
  "a fan": "case when n = 2 then array(select generate_series(3, last)) else array[1] end",
  "a dense graph": "array(select generate_series(greatest(1, n - 50), n - 1))",
  "a cycle": "array[case when n = 2 then last else n - 1 end]",
};

async function factoryOn() {
  const factory = await startFactory({ embedded: true });
  onTestFinished(factory.stop);
  return factory;
}

/** With `byKey` each card has an issue, and names the others as ENG-12. Postgres has no statistics on them yet, as after an import. */
async function blockedProject({ project, sql }, shape, count, byKey = false) {
  const { name } = await project();
  const others = sql.unsafe(shape);
  await sql.begin(async (sql) => {
    await sql`
      insert into cards (project, id, title, body, "column", position, depends_on, depends_on_issues)
      select ${name}, n, 'Step ' || n, repeat('Words. ', 100), case when n = 1 then 'backlog' else 'todo' end, n,
        case when n = 1 or ${byKey} then '{}' else ${others} end,
        case when n > 1 and ${byKey} then array(select 'ENG-' || unnest(${others})) else '{}' end
      from (select ${count + 1}::int as last) size, generate_series(1, last) n`;
    await sql`
      insert into issues (project, card, reference, url, open, labelled, text_hash, changed_at)
      select project, id, 'ENG-' || id, '', true, true, '', now() from cards where project = ${name} and ${byKey}`;
  });
  return name;
}

test("a card in another project, beside a chain", async () => {
  const [quiet, busy] = [await factoryOn(), await factoryOn()];
  const runs = { alone: await ours(quiet), beside: await ours(busy) };
  const project = await blockedProject(busy, shapes["a chain"], CARDS);
  const ms = await race(runs, ROUNDS);
  expect(await busy.sql`select from jobs where project = ${project}`).toHaveLength(0);
  report(
    "A card beside a chain of 2,000",
    `${ms.beside} ms, ${ratio(ms.beside, ms.alone)} its ${ms.alone} ms alone`,
    ms.beside <= 1.2 * ms.alone,
  );
});

test.for(Object.keys(shapes))("reading %s", async (shape) => {
  const factory = await factoryOn();
  await factory.sql`analyze`;
  /** The list of all cards, the board, a card in the middle and the home page. */
  async function read(count, byKey) {
    const project = await blockedProject(factory, shapes[shape], count, byKey);
    const times = [];
    for (const _ of [1, 2, 3]) {
      await factory.act("card.move", { project, card: 2, column: "todo" });
      const began = performance.now();
      const cards = await factory.act("card.list", { project });
      await factory.act("board", { project });
      await factory.act("card.show", { project, card: count / 2 });
      await factory.act("activity");
      times.push(performance.now() - began);
      expect(cards.filter(({ blocked }) => /to be merged|cycle/.test(blocked))).toHaveLength(count);
    }
    await factory.act("project.remove", { name: project });
    return Math.round(median(times));
  }
  for (const byKey of [false, true]) {
    const [few, many] = [await read(CARDS / 4, byKey), await read(CARDS, byKey)];
    report(
      `Four views of ${shape}, by ${byKey ? "key" : "number"}`,
      `${many} ms for 2,000 cards, ${ratio(many, few)} the ${few} ms for 500`,
      many <= 6 * few,
    );
  }
});
