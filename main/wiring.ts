import { join } from "node:path";
import pRetry from "p-retry";
import { SandboxPool } from "../adapters/box/pool.ts";
import { builtIns } from "../adapters/built-ins.ts";
import { Mirrors } from "../adapters/git/mirrors.ts";
import { type PortsOf, projectPorts } from "../adapters/project-ports.ts";
import type { Registry } from "../adapters/registry.ts";
import type { PreviewSettings } from "../core/contracts/previews.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import type { MetricsSink } from "../core/ports/metrics-sink.ts";
import type { SessionStore } from "../core/ports/session-store.ts";
import type { TokenPool } from "../core/ports/token-pool.ts";
import { type Database, isOutage, openDatabase } from "../db/connect.ts";
import { openVault, type Vault } from "../db/projects/credentials.ts";
import { type Addons, loadAddons } from "./addon-host/load.ts";
import { storesOf } from "./addon-host/stores.ts";
import { layout } from "./layout.ts";
import type { Warn } from "./log.ts";
import { previewSettings } from "./preview-settings.ts";
import { readSecret } from "./secrets.ts";
import type { Settings } from "./settings.ts";

const DATABASE_PATIENCE_MS = 15_000;

export function required(value: string | undefined, name: string): string {
  if (value) return value;
  throw new Refusal(
    "invalid",
    `${name} is not set.`,
    "Set it, or start the factory with beeverforge up or docker compose up.",
  );
}

export function databaseAddress(settings: Settings): URL {
  const url = new URL(required(settings.DATABASE_URL, "DATABASE_URL"));
  url.password ||= readSecret(settings.secretsDir, "database/password");
  return url;
}

/** Tries `open` until Postgres answers, since it may be starting at the same moment. */
export const whenPostgresAnswers = <T>(url: URL, open: () => Promise<T>): Promise<T> =>
  pRetry(open, {
    retries: Infinity,
    maxRetryTime: DATABASE_PATIENCE_MS,
    minTimeout: 100,
    factor: 1,
    shouldRetry: ({ error }) => !(error instanceof Refusal) && isOutage(error),
  }).catch((error: Error) => {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "unavailable",
      `Postgres at ${url.host} cannot be used: ${explain(error.cause || error)}`,
      "Check that it runs, and check DATABASE_URL.",
    );
  });

interface SharedServices extends Database {
  vault: Vault;
  tokenPool: TokenPool;
  sessionStore: SessionStore;
  metricsSink: MetricsSink;
  pollMs: number;
  dashboardUrl?: string;
  previews: PreviewSettings;
  registry: Registry;
  addons: Addons;
  portsOf: PortsOf;
  mirrors: Mirrors;
  /** The first, if there are several. */
  sandbox: { url: string; token: string };
  pool?: SandboxPool;
}

/** What the worker and the panel both stand on. The panel gets no way into the sandbox. */
export async function wire(
  settings: Settings,
  { url: urls, token } = { url: "", token: "" },
  warn: Warn = console.error,
): Promise<SharedServices> {
  const previews = await previewSettings(settings);
  const url = databaseAddress(settings);
  const database = await whenPostgresAnswers(url, () =>
    openDatabase(url.href, layout.migrations, (left) => {
      warn("Upgrading stored jobs", `${left} to go.`);
      // That can take minutes, and `up` waits for as long as it hears from a service.
      process.send?.("working");
    }),
  );
  const { db } = database;
  const sandboxes = urls.split(",").map((url) => ({ url, token }));
  const [sandbox = { url: "", token }] = sandboxes;
  const pool = sandboxes.length > 1 ? new SandboxPool(db, sandboxes) : undefined;
  const registry = builtIns();
  const addons = await loadAddons(settings, registry, db, warn);

  const vault = openVault(db, readSecret(settings.secretsDir, "factory/encryption-key"));
  const stores = storesOf(registry, addons, { db, vault });
  const pollMs = settings.BEEVERFORGE_POLL_SECONDS * 1000;
  const mirrors = new Mirrors(join(settings.home, "mirrors"));
  return {
    ...database,
    mirrors,
    vault,
    pollMs,
    previews,
    dashboardUrl: settings.BEEVERFORGE_DASHBOARD_URL ?? settings.INNGEST_BASE_URL,
    registry,
    addons: { ...addons, checks: async () => [...(await addons.checks()), ...stores.problems] },
    tokenPool: stores.open("token_pool", settings.BEEVERFORGE_TOKEN_POOL),
    sessionStore: stores.open("session_store", settings.BEEVERFORGE_SESSION_STORE),
    metricsSink: stores.open("metrics_sink", settings.BEEVERFORGE_METRICS_SINK),
    portsOf: projectPorts({
      db,
      registry,
      mirrors,
      sandbox,
      pool,
      vault,
      pollMs,
    }),
    sandbox,
    pool,
  };
}
