import { median } from "./work.ts";

/** Where the time of a factory's jobs went, by their journals: the median of each effect, and of the rest. */
export async function profileOf({ sql }) {
  const times = new Map();
  const add = (name, ms) => times.set(name, [...(times.get(name) ?? []), ms]);
  for (const { id } of await sql`select id from jobs where card > 3`) {
    const facts = await sql`select seq, fact from facts where job_id = ${id} order by seq`;
    let rest = facts.at(-1).fact.at - facts[0].fact.at;
    for (const { fact } of facts.filter(({ fact }) => fact.type === "finished")) {
      const { name, at } = facts.find(({ seq }) => seq === fact.key).fact;
      add(name, fact.at - at);
      rest -= fact.at - at;
    }
    add("between effects", rest);
  }
  return [...times].map(([name, all]) => `${name} ${median(all)}`).join(", ");
}
