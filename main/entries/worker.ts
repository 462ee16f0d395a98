import { sql } from "drizzle-orm";
import { Hono } from "hono";
import { addonRecipients } from "../../adapters/channel/addons.ts";
import { panelChannel, panelNotifier } from "../../adapters/channel/panel.ts";
import { boxKindSchema } from "../../core/contracts/boxes/sandbox-wire.ts";
import { schedule } from "../../db/jobs/scheduler.ts";
import { inProcessEngine } from "../../functions/engine/in-process.ts";
import type { Engine } from "../../functions/engine/port.ts";
import { carryToPreview } from "../../functions/previews/tunnels.ts";
import type { WorkerServices } from "../../functions/services.ts";
import { onlySandboxChecks } from "../../functions/tasks/doctor.ts";
import { createRunner, type Runner } from "../../functions/work/runner.ts";
import { startWorker } from "../../functions/worker.ts";
import { makeRound } from "../../roles/tech-lead/rounds.ts";
import { hasToken } from "../../sandbox/token.ts";
import { addedBoxes } from "../addon-host/boxes.ts";
import { deliveryChecks } from "../addon-host/checks.ts";
import { sandboxChecks, sandboxProblem } from "../health.ts";
import { tunnelToken } from "../preview-settings.ts";
import { readSecret } from "../secrets.ts";
import { type Bypass, listen, runService } from "../service.ts";
import type { Settings } from "../settings.ts";
import { required, wire } from "../wiring.ts";
import { workTable } from "../work.ts";

async function chooseEngine(settings: Settings, services: WorkerServices, runner: Runner): Promise<Engine> {
  const { INNGEST_BASE_URL: baseUrl, secretsDir } = settings;
  const round = (): Promise<number> => makeRound(services);
  if (!baseUrl) return inProcessEngine(services, round);
  // The SDK is large, and only loaded where it is used.
  const { inngestEngine } = await import("../../functions/engine/inngest.ts");
  const inngest = {
    baseUrl,
    eventKey: settings.INNGEST_EVENT_KEY ?? readSecret(secretsDir, "inngest/event-key"),
    signingKey: settings.INNGEST_SIGNING_KEY ?? readSecret(secretsDir, "inngest/signing-key"),
    workerUrl: required(settings.BEEVERFORGE_WORKER_URL, "BEEVERFORGE_WORKER_URL"),
  };
  return inngestEngine(services, inngest, runner, round);
}

await runService("worker", async (settings, warn, note) => {
  const { registry, addons, sandbox, pool, close, ...shared } = await wire(
    settings,
    {
      url: required(settings.BEEVERFORGE_SANDBOX_URL, "BEEVERFORGE_SANDBOX_URL"),
      token: settings.BEEVERFORGE_SANDBOX_TOKEN ?? readSecret(settings.secretsDir, "sandbox/token"),
    },
    warn,
  );
  const own = pool ? [pool] : boxKindSchema.options.map((kind) => registry.pick("box", kind)(sandbox));
  const toAddons = addonRecipients(shared);
  const services: WorkerServices = {
    ...shared,
    registry,
    boxes: [...own, ...addedBoxes(registry, addons, sandbox, shared.db)],
    sandboxChecks: () => (pool ? sandboxChecks(pool.sandboxes) : onlySandboxChecks(own)),
    addonChecks: async () => [...(await addons.checks()), ...(await deliveryChecks(shared.db))],
    schedule: () => schedule(shared.db, settings.BEEVERFORGE_MAX_CONCURRENT_JOBS),
    keepLogsDays: settings.BEEVERFORGE_KEEP_LOGS_DAYS,
    keepArtifactsDays: settings.BEEVERFORGE_KEEP_ARTIFACTS_DAYS,
    note,
    channels: [panelChannel(shared), toAddons],
    notifiers: [panelNotifier(shared), toAddons],
    sealPublicKey: readSecret(settings.secretsDir, "factory/seal-public-key"),
    publicUrl: settings.publicUrl,
    warn,
  };
  await pool?.survey();
  const runner = createRunner(
    services,
    workTable(services, () => engine),
  );
  const engine: Engine = await chooseEngine(settings, services, runner);

  const databaseProblem = (): Promise<string | null> =>
    services.db.execute(sql`select 1`).then(
      () => null,
      () => "The database does not answer.",
    );
  const app = new Hono()
    .get("/healthz", async (c) => {
      const problems = await Promise.all([
        databaseProblem(),
        sandboxProblem(pool?.sandboxes ?? [sandbox]),
        c.req.query("engine") === "any" ? null : engine.problem(),
      ]);
      const problem = problems.find(Boolean);
      return problem ? c.text(problem, 503) : c.text("ready");
    })
    .all("*", (c) => engine.handle?.(c.req.raw) ?? c.notFound());
  const token = tunnelToken(settings);
  const tunnels: Bypass = {
    takes: ({ headers }) => headers.upgrade !== undefined && hasToken(headers.authorization, token),
    request: (_, response) => response.writeHead(426).end(),
    upgrade: (request, socket) => carryToPreview(services, request, socket),
  };
  const closeServer = await listen(app, settings.BEEVERFORGE_HOST, settings.BEEVERFORGE_PORT, tunnels);
  const stopWorker = await startWorker(services, engine, runner);
  return async () => {
    closeServer();
    await stopWorker();
    await close();
  };
});
