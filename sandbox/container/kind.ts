import { appendFileSync, existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { Container, MountSettings } from "dockerode";
import type { Check } from "../../core/contracts/projects/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { cacheKeyOf } from "../../core/policy/boxes/cache-key.ts";
import { removeRunawayFiles } from "../disk-limit.ts";
import { listFolder, progressTo } from "../files.ts";
import type { CommitCache } from "../git/cache.ts";
import { checkOut, nameBase, refreshIndexes } from "../git/check-out.ts";
import { collectWork, markPrepared } from "../git/workspace.ts";
import type { BoxKind, BoxRecord, Run } from "../kind.ts";
import { setupFailure } from "../setup.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import { setUpBox } from "./box-setup.ts";
import { BoxSidecars } from "./box-sidecars.ts";
import { settleUser } from "./box-user.ts";
import { Browsers, browserOf } from "./browsers.ts";
import {
  boxName,
  createFolders,
  imageLabel,
  removeStrayContainers,
  startContainer,
  workspaceOf,
} from "./containers.ts";
import { checkDaemon, DaemonLink, hasStatus, unlessAbsent } from "./daemon.ts";
import { containerDiskUse } from "./disk-use.ts";
import { containerShell } from "./exec.ts";
import { checkFirewall } from "./firewall/bare-network.ts";
import { firewallsOf } from "./firewall/firewalls.ts";
import { BaseCache } from "./images/base-cache.ts";
import type { Images } from "./images/images.ts";
import { PreparedBases } from "./images/prepared-bases.ts";
import { ProjectImages } from "./images/project-images.ts";
import { setupKey } from "./images/setup-key.ts";
import { paths, runFolder } from "./layout.ts";
import { masking } from "./masking.ts";
import { dockerNetwork, planOfBox, retryingWithoutProxy, withVariables } from "./network/plan.ts";
import { gatewayPort, serverPort } from "./network/relay-program.ts";
import { Relays } from "./network/relays.ts";
import { noteTraffic, readTraffic } from "./network/traffic.ts";
import { watchRun } from "./output.ts";
import { RunSecrets } from "./run-secrets.ts";
import { launchRun, stopRun } from "./runs.ts";
import { Sidecars } from "./sidecars.ts";
import { removeContainer } from "./temporary.ts";
import { ToolTrials } from "./tool-trial.ts";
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
  const oomKilled = new WeakSet<Run>();
  const trials = new ToolTrials();
  const link = new DaemonLink(stateDir, closing, async (daemon) => {
    await removeStrayContainers(daemon, listFolder(boxesFolder));
    await volumes.removeStrays(daemon);
    boxSidecars.resumeAll(daemon, boxesFolder);
    firewallsOf(daemon).keepFresh();
  });

  /** Returns the box's container, running and with its firewall set, even after a restart of Docker. */
  async function containerOf(box: BoxRecord): Promise<Container> {
    const daemon = await link.get();
    const container = daemon.docker.getContainer(boxName(daemon, box.spec.id));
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

    async prepare(box, logFile, signal, credentials) {
      const { spec } = box;
      const progress = progressTo(logFile, signal);
      const daemon = await link.reach();
      const built = spec.dockerfile && (await projectImages.ensure(daemon, spec, spec.dockerfile, progress));
      const image = await images.ensure(daemon, built || spec.image, progress);
      const toolMounts = new Map<string, MountSettings>();
      for (const tool of spec.tools) toolMounts.set(tool, await volumes.mount(daemon, tool, image, progress));
      await trials.require(daemon, image, spec, toolMounts);
      const mounts = [...toolMounts.values()];
      const secrets = credentials?.env ?? {};
      const keyOf = (commit: string) => setupKey(cache, spec, image.id, commit, Object.keys(secrets));
      const key = await keyOf(spec.base);
      const sameKey = spec.commit === spec.base || key === (await keyOf(spec.commit));

      return bases.with(daemon, { spec, image, key, secrets }, progress, async (base) => {
        noteTraffic(box, "reached", ...(base.traffic?.reached ?? []));
        noteTraffic(box, "blocked", ...(base.traffic?.blocked ?? []));
        const broken = "failed" in base;
        // In other cases the box starts without a base, since its commit or its command may fix the setup.
        if (broken && spec.commit === spec.base && !spec.tolerateSetupFailure)
          return setupFailure(spec, base.failed);

        writeFileSync(containerMark(box), "");
        const from = broken ? null : base;
        const plan = { name: boxName(daemon, spec.id), imagePath: image.path, limits: spec.limits, mounts };
        const wanted = planOfBox(spec, image);
        const container = await startContainer(daemon, {
          ...plan,
          image: from?.image ?? image.id,
          labels: { [imageLabel]: image.id },
          network: dockerNetwork(wanted),
        });
        const gap = await firewallsOf(daemon).open(container);
        if (gap) progress.log(`The firewall is optional for this project, and is not whole: ${gap}.\n`);
        const network = await boxSidecars.start(daemon, box, wanted, image, progress);
        if (broken) {
          await createFolders(container);
          await settleUser(container);
        }
        const workspace = workspaceOf(container);
        let overwritten = false;
        const isPrepared = from?.commit === spec.commit && from.supplement === spec.supplement;
        if (isPrepared) await nameBase(workspace, spec);
        else {
          const pack = cache.pack(cacheKeyOf(spec), spec, from);
          overwritten = await checkOut(workspace, spec, progress, pack);
        }

        const isStale = spec.setupBuildsSource === true && !isPrepared;
        const setupAgain = broken || overwritten || !sameKey || isStale;
        const failed = await setUpBox(container, { spec, network, setupAgain, credentials }, progress);
        if (!spec.disposable && spec.supplement) await refreshIndexes(workspace);
        if (!spec.disposable) await markPrepared(workspace, spec.hidden);
        if (failed === null) return null;
        return { ...setupFailure(spec, failed), ...(broken && failed === base.failed && { on: "base" }) };
      });
    },

    async launch(box, run, program, record) {
      const container = await containerOf(box);
      const network = await boxSidecars.revive(await link.get(), box, { log() {}, signal: closing });
      await runSecrets.keep(container, run, program);
      const placed = withVariables(
        box.spec,
        network,
        network ? retryingWithoutProxy(network, program) : program,
      );
      await launchRun(container, run.name, placed, record);
    },

    async watch(box, run, handle, signal) {
      const secrets = await runSecrets.recall(() => containerOf(box), run);
      const sinks = { stdout: fileSink(run.stdout, secrets), stderr: fileSink(run.stderr, secrets) };
      const { code, outOfMemory } = await watchRun(() => containerOf(box), run.name, handle, sinks, signal);
      for (const sink of Object.values(sinks)) sink.end();
      if (outOfMemory) oomKilled.add(run);
      return code;
    },

    ranOutOfMemory: (run) => oomKilled.has(run),

    diskUse: async ({ spec }, enough) => containerDiskUse(await link.get(), spec, enough),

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
      return relays.connect(daemon, boxName(daemon, box.spec.id), port);
    },

    openBrowser: async ({ spec }, progress) => browsers.open(await link.get(), spec, progress),

    traffic: readTraffic,

    stop: async (box, _run, handle) => stopRun(await containerOf(box), handle),

    async home(box) {
      const shell = containerShell(await containerOf(box));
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
      if (!existsSync(containerMark(box))) return;
      const daemon = await link.reach();
      if (box.spec.inbound) await removeContainer(browserOf(daemon, box.spec));
      await boxSidecars.remove(daemon, box);
      await removeContainer(daemon.docker.getContainer(boxName(daemon, box.spec.id)));
      await firewallsOf(daemon).settled();
      rmSync(containerMark(box));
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

/** This file is written before a container is made, so that a box without one can be removed without Docker. */
function containerMark(box: BoxRecord): string {
  return join(box.folder, "has-container");
}

function fileSink(file: string, secrets: string[]) {
  return { received: statSync(file).size, ...masking(secrets, (chunk) => appendFileSync(file, chunk)) };
}
