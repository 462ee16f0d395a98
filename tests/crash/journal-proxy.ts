import { once } from "node:events";
import { connect, createServer } from "node:net";

/** `begun`: its start is recorded, and it has not acted. `acted`: its result is about to be recorded. */
export const moments = ["begun", "acted", "recorded"];

const FACT = /\{"type":"(started|launched|finished)",(?:"name":"([^"]*)"|"key":(\d+))/;

/**
 * Stands between the factory and Postgres, and sees each fact of one job go by. At each moment of each effect it asks
 * `strike`, once. If that has killed the worker, the fact or its confirmation goes no further.
 */
export async function startJournalProxy(databaseUrl, strike) {
  const target = new URL(databaseUrl);
  const tried = new Set();
  let effect = "";

  const server = createServer({ noDelay: true }, (client) => {
    const postgres = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    const drop = () => [client, postgres].map((socket) => socket.destroy());
    let atCommit = null;
    client.on("data", (data) => {
      const [, type, name, key] = FACT.exec(data.toString("latin1")) ?? [];
      if (type === "started") effect = name;
      const step = { effect, type };
      if (type) atCommit = { ...step, moment: type === "started" ? "begun" : "recorded" };
      if (key && !tried.has(type + key) && tried.add(type + key) && strike({ ...step, moment: "acted" }))
        return drop();
      postgres.write(data);
    });
    postgres.on("data", (data) => {
      const committed = data.includes("COMMIT\0") ? atCommit : null;
      if (committed) atCommit = null;
      if (committed && strike(committed)) return drop();
      client.write(data);
    });
    for (const socket of [client, postgres]) socket.on("error", drop).on("close", drop);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(new URL(databaseUrl), { port: server.address().port }).href;
}
