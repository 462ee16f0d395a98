import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import postgres from "postgres";
import { afterAll, beforeAll, describe, inject } from "vitest";
import { createClient } from "../../main/client.ts";
import { readSecret } from "../../main/secrets.ts";
import { reservePort } from "../../main/up/ports.ts";
import { embeddedAddress } from "../../main/up/postgres.ts";
import { runCli, spawnCli } from "./cli.ts";
import { describeWith } from "./components.ts";
import { newDatabase } from "./database.ts";
import { startInngest } from "./inngest.ts";
import { addProject } from "./project.ts";
import { eventually } from "./waiting.ts";

/** The project `inngest` runs its files on the real Inngest server. All others use the in-process driver. */
export const engine = inject("engine") ?? "in-process";

const foldersOf = (project, folder) =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.startsWith(`${project}.`))
    .map((name) => join(folder, name));

/**
 * A real installation, started with `beeverforge up` from the build.
 *
 * @example
 * const factory = await startFactory();
 * const shop = await factory.project({ agent: { implement: "echo hi > hi.txt" } });
 * const card = await shop.card("Say hi");
 * await card.waitsOn("merge");
 * await factory.stop();
 */
export async function startFactory({
  engine = "in-process",
  slots = 8,
  env: more = {},
  args = [],
  embedded = false,
  database = null,
  /** For `startInngest`. */
  server = {},
  program = undefined,
  parent = tmpdir(),
} = {}) {
  const dir = mkdtempSync(join(parent, "beeverforge-"));
  const home = join(dir, "home");
  const port = await reservePort();
  const inngest = engine === "inngest" ? await startInngest(dir, server) : null;
  const DATABASE_URL = embedded ? undefined : (database ?? (await newDatabase()));
  const env = {
    HOME: dir,
    BEEVERFORGE_HOME: home,
    BEEVERFORGE_MAX_CONCURRENT_JOBS: String(slots),
    DATABASE_URL,
    ...inngest?.env,
    ...more,
  };
  const readHome = (name) => JSON.parse(readFileSync(join(home, name), "utf8"));
  let up = null;
  const connections = new Map();
  const embeddedUrl = () =>
    embeddedAddress(
      readFileSync(join(home, "postgres/data/postmaster.pid"), "utf8").split("\n")[3],
      readSecret(join(home, "secrets"), "database/password"),
    );

  const factory = {
    dir,
    home,
    env,
    inngest,
    url: `http://127.0.0.1:${port}`,
    /** All that the latest `up` and its services have printed. */
    output: "",
    /** Straight into its database, to look at the journal or to tamper. */
    get sql() {
      const url = DATABASE_URL ?? embeddedUrl();
      if (!connections.has(url))
        connections.set(
          url,
          postgres(url, {
            max: 1,
            idle_timeout: 1,
            onnotice() {},
            connection: { search_path: "beeverforge" },
          }),
        );
      return connections.get(url);
    },
    token: () => readHome("cli.json").token,
    act: (name, input = {}, token = factory.token()) =>
      createClient({ url: factory.url, token })(name, input),
    cli: (args, options) => runCli(args, { env, cwd: dir, ...options }),
    project: (options) => addProject(factory, options),
    pid: (service) => readHome("run.json").pids[service],
    ready: () => eventually(async () => (await fetch(`${factory.url}/healthz`)).ok),
    /** The `process` boxes that are there. */
    boxes: () =>
      existsSync(join(home, "sandbox/process")) ? readdirSync(join(home, "sandbox/process")) : [],

    /** The folders that hold a project's code. */
    cachesOf: (project, sandboxHome = home) => ({
      mirrors: foldersOf(project, join(home, "mirrors")),
      commits: foldersOf(project, join(sandboxHome, "sandbox/commits")),
    }),

    /** Kills a service outright, and waits until `up` has started it again. */
    async kill(service) {
      const pid = factory.pid(service);
      process.kill(pid, "SIGKILL");
      await eventually(() => factory.pid(service) !== pid);
      await factory.ready();
    },

    async start() {
      factory.output = "";
      up = spawnCli(["up", "--port", port, ...args], env, dir, program);
      for (const stream of [up.stdout, up.stderr]) stream.on("data", (data) => (factory.output += data));
      await eventually(() => factory.output.includes("Sign in:") || up.exitCode !== null);
      if (up.exitCode !== null) throw new Error(`The factory did not start:\n${factory.output}`);
    },

    /** Ends `up`, and keeps the installation for another `start`. */
    async halt(signal = "SIGTERM") {
      if (up.exitCode !== null || up.signalCode !== null) return;
      up.kill(signal);
      await once(up, "close");
    },

    async stop() {
      await factory.halt();
      await inngest?.stop();
      await Promise.all([...connections.values()].map((sql) => sql.end({ timeout: 1 })));
      rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
    },
  };
  await factory.start();
  return factory;
}

/** A factory for the tests of the suite that this is called in. Its fields are there once they run. */
export function sharedFactory(options) {
  let factory = null;
  beforeAll(async () => {
    factory = await startFactory(options);
  });
  afterAll(() => factory?.stop());
  return new Proxy({}, { get: (_, name) => factory[name] });
}

/** A suite on this project's engine. Its file has to be in the project `inngest` too. */
export function describeOnEngine(title, suite) {
  if (engine === "inngest") describeWith(["inngest"], `${title}, on Inngest`, suite);
  else describe(`${title}, in process`, suite);
}

/** The same, with a factory that its tests share. */
export const onBothEngines = (title, suite, options) =>
  describeOnEngine(title, () => suite(sharedFactory({ ...options, engine }), engine));
