const sum = (rows, of) => rows.reduce((total, row) => total + (of(row) ?? 0), 0);

const totalOf = (group, rows) => ({
  group,
  passes: new Set(rows.map(({ jobId, key }) => `${jobId} ${key}`)).size,
  tokens: Object.fromEntries(
    ["input", "cacheRead", "cacheWrite", "output"].map((kind) => [
      kind,
      sum(rows, (row) => row.tokens?.[kind]),
    ]),
  ),
  costUsd: rows.some(({ costUsd }) => costUsd === null) ? null : sum(rows, (row) => row.costUsd),
  knownCostUsd: sum(rows, (row) => row.costUsd),
  seconds: sum(rows, (row) => row.seconds),
});

const rowsOf = ({ models, ...pass }) =>
  models.map((model, index) => ({
    ...pass,
    ...model,
    day: new Date(pass.endedAt).toISOString().slice(0, 10),
    seconds: index === 0 ? (pass.endedAt - pass.startedAt) / 1000 : 0,
  }));

export const metricsSink = (folder) => ({
  record: async (metric) => folder.put(`${metric.jobId}-${metric.key}`, metric),
  async totals({ by, project, from = "", to = "9999" }) {
    const rows = folder
      .all()
      .flatMap(rowsOf)
      .filter((row) => (!project || row.project === project) && row.day >= from && row.day <= to);
    const groupOf = (row) =>
      JSON.stringify(Object.fromEntries(by.map((key) => [key, row[key] === null ? null : String(row[key])])));
    return [...new Set(rows.map(groupOf))].sort().map((group) =>
      totalOf(
        JSON.parse(group),
        rows.filter((row) => groupOf(row) === group),
      ),
    );
  },
});
