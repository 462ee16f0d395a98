import { spawn } from "node:child_process";
import { once } from "node:events";
import { reservePort } from "../../main/up/ports.ts";
import { component } from "./components.ts";
import { newDatabase } from "./database.ts";
import { startRedis } from "./redis.ts";
import { startTap } from "./tap.ts";
import { eventually } from "./waiting.ts";

/** The real Inngest server. Its queue is in its own memory, so killing it loses every run. A `durable` one has Redis, as in compose. */
export async function startInngest(dir, { durable = false } = {}) {
  const redis = durable ? await startRedis() : null;
  const kept = durable ? await newDatabase() : null;
  const [port, ...others] = await Promise.all(Array.from({ length: 4 }, reservePort));
  const url = `http://127.0.0.1:${port}`;
  const keys = { INNGEST_EVENT_KEY: "test-event-key", INNGEST_SIGNING_KEY: "ab12".repeat(16) };
  const flags = {
    host: "127.0.0.1",
    port,
    "connect-gateway-port": others[0],
    "connect-gateway-grpc-port": others[1],
    "connect-executor-grpc-port": others[2],
    "postgres-max-open-conns": 10,
    "postgres-max-idle-conns": 5,
    "retry-interval": 1,
    tick: 25,
  };
  let server = null;

  async function start() {
    const env = {
      ...keys,
      HOME: dir,
      DO_NOT_TRACK: "1",
      INNGEST_POSTGRES_URI: `${kept ?? (await newDatabase())}?sslmode=disable`,
      ...(redis && { INNGEST_REDIS_URI: redis.url }),
    };
    const args = ["start", ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
    server = spawn(component("inngest"), args, {
      cwd: dir,
      env: { ...env, PATH: process.env.PATH },
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
    });
    let words = "";
    let hasEnded = false;
    for (const stream of [server.stdout, server.stderr])
      stream.on("data", (chunk) => (words = (words + chunk).slice(-8000)));
    server.once("close", () => (hasEnded = true));
    const isUp = async () => (await fetch(`${url}/health`, { signal: AbortSignal.timeout(2000) })).ok;
    await eventually(async () => hasEnded || (await isUp()));
    if (hasEnded) throw new Error(`Inngest ended as it started:\n${words}`);
  }

  async function kill() {
    if (server?.exitCode !== null) return;
    // The whole group, since the program may be a launcher for the server.
    process.kill(-server.pid, "SIGKILL");
    await once(server, "exit");
    server = null;
  }

  const post = async (path, body) => {
    const headers = { "content-type": "application/json" };
    return (await fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
  };

  await start().catch(async (error) => {
    await kill().then(redis?.stop);
    throw error;
  });
  const tap = await startTap(url);
  return {
    env: { ...keys, INNGEST_BASE_URL: tap.url },
    /** Between the worker and the server. */
    tap,
    redis,
    pid: () => server.pid,
    stop: () => kill().then(redis?.stop),
    /** Unless it is durable, with an empty database, as after the loss of all its state. */
    start,
    kill,
    send: (name, data) => post(`/e/${keys.INNGEST_EVENT_KEY}`, { name, data }),
    /** What the dashboard uses. */
    async graphql(query, variables) {
      const { data, errors } = await post("/v0/gql", { query, variables });
      if (errors) throw new Error(JSON.stringify(errors));
      return data;
    },
  };
}
