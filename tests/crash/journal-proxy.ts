import { once } from "node:events";
import { connect, createServer } from "node:net";

/** `begun`: its start is recorded, and it has not acted. `acted`: its result is about to be recorded. */
export const moments = ["begun", "acted", "recorded"];

const FACT = /\{"type":"(started|launched|finished)",(?:"name":"([^"]*)"|"key":(\d+))/g;

/**
 * Stands between the factory and Postgres, and sees each fact of one job go by. At each moment of each effect it asks
 * `strike`, once. If that has killed the worker, the fact or its confirmation goes no further. One commit may hold an
 * effect's result and the next one's start, and is then both the moment `recorded` and the moment `begun`.
 */
export async function startJournalProxy(databaseUrl, strike) {
  const target = new URL(databaseUrl);
  const tried = new Set();
  let effect = "";

  const server = createServer({ noDelay: true }, (client) => {
    const postgres = connect({ host: target.hostname, port: Number(target.port), noDelay: true });
    const drop = () => [client, postgres].map((socket) => socket.destroy());
    const uncommitted = [];
    client.on("data", (data) => {
      for (const [, type, name, key] of data.toString("latin1").matchAll(FACT)) {
        if (type === "started") effect = name;
        const step = { effect, type };
        uncommitted.push({ ...step, moment: type === "started" ? "begun" : "recorded" });
        if (key && !tried.has(type + key) && tried.add(type + key) && strike({ ...step, moment: "acted" }))
          return drop();
      }
      postgres.write(data);
    });
    postgres.on("data", (data) => {
      if (data.includes("COMMIT\0") && uncommitted.splice(0).some(strike)) return drop();
      client.write(data);
    });
    for (const socket of [client, postgres]) socket.on("error", drop).on("close", drop);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return Object.assign(new URL(databaseUrl), { port: server.address().port }).href;
}
