/** Copies a job with its card, journal and logs, as if there had been that many more like it. */
export async function copyJob(sql, id, times) {
  const [{ project, card, first }] = await sql`
    select project, card, last_card + 1 as first from jobs join projects on name = project where id = ${id}`;
  await sql.begin(async (tx) => {
    await tx`create temporary table copies on commit drop as
      select n as card, substr(md5(${project}::text || n), 1, 12) as job from generate_series(${first}::int, ${first + times - 1}::int) n`;
    const copy = async (table, where, changes) => {
      const columns = (
        await tx`select attname from pg_attribute where attrelid = ${table}::text::regclass and attnum > 0 and not attisdropped`
      )
        .map(({ attname }) => attname)
        .filter((name) => changes[name] !== null);
      await tx.unsafe(`insert into ${table} (${columns.map((name) => `"${name}"`)})
        select ${columns.map((name) => changes[name] ?? `original."${name}"`)} from ${table} original, copies where ${where}`);
    };
    const state = `regexp_replace(replace(state::text, '${id}', copies.job), '"card":${card},', '"card":' || copies.card || ',')::json`;
    const due = "case when ended then null else now() end";
    await copy("cards", `job_id = '${id}'`, {
      id: "copies.card",
      job_id: "copies.job",
      position: "copies.card",
    });
    await copy("jobs", `id = '${id}'`, {
      id: "copies.job",
      card: "copies.card",
      state,
      run_id: null,
      parked: null,
      due_at: due,
    });
    for (const table of ["facts", "logs", "artifacts", "notices"])
      await copy(table, `job_id = '${id}'`, { job_id: "copies.job", id: null });
    await copy("passes", `owner = '${id}'`, { owner: "copies.job" });
    await tx`update projects set last_card = last_card + ${times} where name = ${project}`;
  });
  await sql`vacuum analyze`;
}
