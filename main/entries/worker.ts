import { sql } from "drizzle-orm";
import { Hono } from "hono";
import { schedule } from "../../db/scheduler.ts";
import { inProcessEngine } from "../../functions/engine/in-process.ts";
import type { Engine } from "../../functions/engine/port.ts";
import type { Services } from "../../functions/services.ts";
import { startWorker } from "../../functions/worker.ts";
import { healthProblem } from "../health.ts";
import { readSecret } from "../secrets.ts";
import { listen, runService } from "../service.ts";
import type { Settings } from "../settings.ts";
import { required, wire } from "../wiring.ts";

async function chooseEngine(settings: Settings, services: Services): Promise<Engine> {
  const { INNGEST_BASE_URL: baseUrl, secretsDir } = settings;
  if (!baseUrl) return inProcessEngine(services);
  // The SDK is large, and only loaded where it is used.
  const { inngestEngine } = await import("../../functions/engine/inngest.ts");
  const inngest = {
    baseUrl,
    eventKey: settings.INNGEST_EVENT_KEY ?? readSecret(secretsDir, "inngest/event-key"),
    signingKey: settings.INNGEST_SIGNING_KEY ?? readSecret(secretsDir, "inngest/signing-key"),
    workerUrl: required(settings.BEEVERFORGE_WORKER_URL, "BEEVERFORGE_WORKER_URL"),
  };
  return inngestEngine(services, inngest, () =>
    schedule(services.db, settings.BEEVERFORGE_MAX_CONCURRENT_JOBS),
  );
}

await runService("worker", async (settings, warn) => {
  const { registry, sandbox, close, ...shared } = await wire(settings, {
    url: required(settings.BEEVERFORGE_SANDBOX_URL, "BEEVERFORGE_SANDBOX_URL"),
    token: settings.BEEVERFORGE_SANDBOX_TOKEN ?? readSecret(settings.secretsDir, "sandbox/token"),
  });
  const services: Services = {
    ...shared,
    boxes: registry.all("box").map((box) => box(sandbox)),
    channels: registry.all("channel").map((channel) => channel(shared)),
    notifiers: registry.all("notifier").map((notifier) => notifier(shared)),
    sealPublicKey: readSecret(settings.secretsDir, "factory/seal-public-key"),
    publicUrl: settings.publicUrl,
    warn,
  };
  const engine = await chooseEngine(settings, services);

  const databaseProblem = (): Promise<string | null> =>
    services.db.execute(sql`select 1`).then(
      () => null,
      () => "The database does not answer.",
    );
  const app = new Hono()
    .get("/healthz", async (c) => {
      const problems = await Promise.all([
        databaseProblem(),
        healthProblem("sandbox", sandbox.url),
        engine.problem(),
      ]);
      const problem = problems.find(Boolean);
      return problem ? c.text(problem, 503) : c.text("ready");
    })
    .all("*", (c) => engine.handle?.(c.req.raw) ?? c.notFound());
  const closeServer = await listen(app, settings.BEEVERFORGE_HOST, settings.BEEVERFORGE_PORT);
  const stopWorker = startWorker(services, engine, settings.BEEVERFORGE_MAX_CONCURRENT_JOBS);
  return async () => {
    closeServer();
    await stopWorker();
    await close();
  };
});
