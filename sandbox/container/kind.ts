import { appendFileSync, existsSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { Container } from "dockerode";
import type { Check } from "../../core/contracts/projects/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { removeRunawayFiles } from "../disk-limit.ts";
import { listFolder, progressTo } from "../files.ts";
import type { CommitCache } from "../git/cache.ts";
import { collectWork } from "../git/workspace.ts";
import type { BoxKind, BoxRecord, Run } from "../kind.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { BoxSidecars } from "./box-sidecars.ts";
import { Browsers } from "./browsers.ts";
import { boxName, removeStrayContainers, workspaceOf } from "./containers.ts";
import { checkDaemon, DaemonLink, hasStatus, unlessAbsent } from "./daemon.ts";
import { containerDiskUse } from "./disk-use.ts";
import { checkFirewall } from "./firewall/bare-network.ts";
import { firewallsOf } from "./firewall/firewalls.ts";
import { BaseCache } from "./images/base-cache.ts";
import type { Images } from "./images/images.ts";
import { PreparedBases } from "./images/prepared-bases.ts";
import { ProjectImages } from "./images/project-images.ts";
import { paths, runFolder } from "./layout.ts";
import { masking } from "./masking.ts";
import { retryingWithoutProxy, withVariables } from "./network/plan.ts";
import { gatewayPort, serverPort } from "./network/relay-program.ts";
import { Relays } from "./network/relays.ts";
import { readTraffic } from "./network/traffic.ts";
import { type Launched, watchRun } from "./output.ts";
import { hasContainer, Preparation } from "./preparation.ts";
import { RunSecrets } from "./run-secrets.ts";
import { launchRun, stopRun } from "./runs.ts";
import { openAhead, quickShell } from "./sessions.ts";
import { Sidecars } from "./sidecars.ts";
import { ToolboxVolumes } from "./toolbox-volumes.ts";

interface ContainerKindOptions {
  stateDir: string;
  /** Holds a folder for each box of this kind. */
  boxesFolder: string;
  cache: CommitCache;
  toolbox: Toolbox;
  images: Images;
  /** Aborted when the sandbox closes. */
  closing: AbortSignal;
  /** Gets each connection that a box makes to its `gatewayUrl`. */
  onGateway(boxId: string, connection: Duplex): void;
}

/** A throwaway container on the Docker daemon. */
export function containerKind(options: ContainerKindOptions): BoxKind {
  const { stateDir, boxesFolder, cache, toolbox, images, closing } = options;
  const volumes = new ToolboxVolumes(stateDir, toolbox);
  const relays = new Relays(images, volumes, closing);
  const sidecars = new Sidecars(relays, images);
  const boxSidecars = new BoxSidecars(sidecars, options.onGateway);
  const browsers = new Browsers(images, volumes);
  const baseCache = new BaseCache(join(stateDir, "bases"));
  const bases = new PreparedBases(cache, sidecars, baseCache);
  const checkouts = join(stateDir, "builds");
  const projectImages = new ProjectImages(cache, images, checkouts);
  const runSecrets = new RunSecrets();
  const launches = new WeakMap<Run, Launched>();
  const oomKilled = new WeakSet<Run>();
  const preparation = new Preparation({
    cache,
    images,
    projectImages,
    bases,
    volumes,
    sidecars: boxSidecars,
  });
  const link = new DaemonLink(stateDir, closing, async (daemon) => {
    await removeStrayContainers(daemon, listFolder(boxesFolder));
    await volumes.removeStrays(daemon);
    boxSidecars.resumeAll(daemon, boxesFolder);
    firewallsOf(daemon).keepFresh();
  });

  /** Returns the box's container, running and with its firewall set, even after a restart of Docker. */
  async function containerOf(box: BoxRecord): Promise<Container> {
    const daemon = await link.get();
    const container = daemon.docker.getContainer(boxName(daemon, box));
    await unlessAbsent(firewallsOf(daemon).open(container));
    return container;
  }

  return {
    recover() {
      rmSync(checkouts, { recursive: true, force: true });
      // A crash may have left a builder running, and connecting removes it. Start-up does not wait for Docker.
      if (existsSync(boxesFolder)) link.get().catch(() => {});
    },

    hasBase: async (spec) => baseCache.has(await link.reach(), spec),

    async dropBases(unusedSince) {
      if (existsSync(boxesFolder)) await baseCache.dropUnused(await link.reach(), unusedSince);
    },

    async keepOnly(cacheKeys) {
      if (!existsSync(boxesFolder)) return;
      const daemon = await link.reach();
      await baseCache.keepOnly(daemon, cacheKeys);
      await projectImages.keepOnly(daemon, cacheKeys);
    },

    standBy: async (box, credentialNames, progress) =>
      preparation.standBy(await link.reach(), box, credentialNames, progress),

    checkOutAhead: (box, spec) => preparation.checkOutAhead(box, spec),

    prepare: async (box, logFile, signal, credentials) =>
      preparation.prepare(await link.reach(), box, progressTo(logFile, signal), credentials),

    async launch(box, run, program, record) {
      const container = await containerOf(box);
      const network = await boxSidecars.revive(await link.get(), box, { log() {}, signal: closing });
      await runSecrets.keep(container, run, program);
      const placed = withVariables(
        box.spec,
        network,
        network ? retryingWithoutProxy(network, program) : program,
      );
      launches.set(run, await launchRun(container, run.name, placed, record));
    },

    async watch(box, run, handle, signal) {
      const secrets = await runSecrets.recall(() => containerOf(box), run);
      const sinks = { stdout: fileSink(run.stdout, secrets), stderr: fileSink(run.stderr, secrets) };
      const launched = launches.get(run) ?? { handle };
      // Its work is about to be collected.
      if (!box.spec.disposable)
        launched.ended
          ?.then(() => containerOf(box))
          .then(openAhead)
          .catch(() => {});
      const { code, outOfMemory } = await watchRun(() => containerOf(box), run.name, launched, sinks, signal);
      for (const sink of Object.values(sinks)) sink.end();
      if (outOfMemory) oomKilled.add(run);
      return code;
    },

    ranOutOfMemory: (run) => oomKilled.has(run),

    diskUse: async (box, enough) => containerDiskUse(await link.get(), box, enough),

    async makeRoom(box, run, limitMb) {
      await boxSidecars.suspend(await link.get(), box);
      if (!run || box.spec.disposable) return "";
      return removeRunawayFiles(workspaceOf(await containerOf(box)), `${runFolder(run.name)}/stdin`, limitMb);
    },

    gatewayUrl: () => `http://127.0.0.1:${gatewayPort}`,

    async claimPort({ spec }, wanted) {
      const port = wanted ?? serverPort;
      const service = Object.entries(spec.services ?? {}).find(([, it]) => it.port === port);
      if (!service) return port;
      const remedy = "Give preview.port another, or leave it out.";
      throw new Refusal("conflict", `Port ${port} is that of the service ${service[0]}.`, remedy);
    },

    async connect(box, port) {
      const daemon = await link.get();
      return relays.connect(daemon, boxName(daemon, box), port);
    },

    openBrowser: async (box, progress) => browsers.open(await link.get(), box, progress),

    traffic: readTraffic,

    stop: async (box, _run, handle) => stopRun(await containerOf(box), handle),

    async home(box) {
      const shell = quickShell(await containerOf(box));
      return { shell, path: paths.home, scratch: `${paths.store}/home` };
    },

    async collect(box) {
      return collectWork(workspaceOf(await containerOf(box)), box.spec.commit, box.folder).catch(
        (error: unknown) => {
          if (!hasStatus(error, 404)) throw error;
          throw new Refusal(
            "not_found",
            `The container of box ${box.spec.id} is gone.`,
            "Run the pass again.",
          );
        },
      );
    },

    async destroy(box) {
      if (hasContainer(box)) await preparation.undo(await link.reach(), box);
    },

    async check(image) {
      const checks: Check[] = [];
      try {
        const daemon = await link.reach();
        checks.push(checkDaemon(daemon));
        checks.push(await checkFirewall(daemon));
        checks.push(await images.check(daemon, image));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const name = checks.length === 0 ? "Docker" : "box image";
        checks.push({ name, status: "failed", message: error.message, remedy: error.remedy });
      }
      return checks;
    },
  };
}

function fileSink(file: string, secrets: string[]) {
  return { received: statSync(file).size, ...masking(secrets, (chunk) => appendFileSync(file, chunk)) };
}
