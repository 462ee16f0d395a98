import { expect } from "vitest";

export const sizes = { done: 6000, needs_action: 50, todo: 1950, backlog: 2000 };

/** Copies a card with its job and journal, as the numbers `from` to `to`. The copies reach back over 90 days. */
async function copy(sql, project, card, from, to) {
  const [{ job_id: job }] = await sql`select job_id from cards where project = ${project} and id = ${card}`;
  const each = sql`generate_series(${from}::int, ${to}::int) n, lateral (select (n % 90) * interval '1 day' as back) time`;
  const id = sql`lpad(n::text, 12, '0')`;
  const like = (table, changes, where) =>
    sql`insert into ${sql(table)} select copy.* from ${sql(table)} t, ${each},
      jsonb_populate_record(t, jsonb_build_object(${changes})) copy where ${where}`;
  await like(
    "cards",
    sql`'id', n, 'job_id', ${id}, 'title', t.title || ' ' || n, 'updated_at', t.updated_at - back`,
    sql`t.job_id = ${job}`,
  );
  await like(
    "jobs",
    sql`'id', ${id}, 'card', n, 'state', t.state::jsonb || jsonb_build_object('id', ${id}, 'card', n),
      'created_at', t.created_at - back - (n % 47) * interval '1 minute', 'updated_at', t.updated_at - back`,
    sql`t.id = ${job}`,
  );
  await like(
    "facts",
    sql`'job_id', ${id}, 'fact', t.fact::jsonb || jsonb_build_object('at', (t.fact ->> 'at')::bigint - extract(epoch from back)::bigint * 1000)`,
    sql`t.job_id = ${job}`,
  );
  await like(
    "answers",
    sql`'id', nextval('answers_id_seq'), 'job_id', ${id}, 'stored_at', t.stored_at - back`,
    sql`t.job_id = ${job}`,
  );
}

/**
 * A paused project with 10,000 cards. The finished and the waiting ones are copies of two real jobs.
 * Of those that have not started, every third depends on two others.
 */
export async function largeBoard(factory) {
  const { sql } = factory;
  const shop = await factory.project({ agent: { implement: 'echo hello >"file-$N"' } });
  const merged = await shop.card("Show the total with its tax on order");
  await merged.waitsOn("merge");
  await merged.answer("merge");
  await merged.ends("done");
  const waiting = await shop.card("Let customers cancel order");
  await waiting.waitsOn("merge");
  await factory.act("pickup.pause", { project: shop.name });

  const started = sizes.done + sizes.needs_action;
  await copy(sql, shop.name, merged.id, 3, sizes.done + 1);
  await copy(sql, shop.name, waiting.id, sizes.done + 2, started);
  await sql`
    insert into cards (project, id, title, body, "column", position, depends_on)
    select ${shop.name}, n, 'Send a reminder about basket ' || n, repeat('Words. ', 100),
      case when n <= ${started + sizes.todo} then 'todo' else 'backlog' end, n,
      case when n % 3 = 0 then array[n - 1, n - 4000] else '{}' end
    from generate_series(${started + 1}::int, ${started + sizes.todo + sizes.backlog}::int) n`;
  await sql`update projects set last_card = (select max(id) from cards) where name = ${shop.name}`;
  await sql`analyze`;
  const board = await factory.act("board", { project: shop.name });
  expect(Object.fromEntries(board.map(({ column, total }) => [column, total]))).toMatchObject(sizes);
  return shop;
}
