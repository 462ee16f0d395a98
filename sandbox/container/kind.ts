import { appendFileSync, existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Container, MountSettings } from "dockerode";
import type { Check } from "../../core/contracts/check.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { listFolder, progressTo } from "../files.ts";
import type { CommitCache } from "../git/cache.ts";
import { checkOut, collectWork, markPrepared, nameBase } from "../git/workspace.ts";
import type { BoxKind, BoxRecord } from "../kind.ts";
import { runSetup, setupFailure } from "../setup.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import {
  boxName,
  createFolders,
  removeContainer,
  removeStrayContainers,
  startContainer,
  workspaceOf,
} from "./containers.ts";
import { DaemonLink, hasStatus } from "./daemon.ts";
import type { Images } from "./images.ts";
import { PreparedBases } from "./prepared-bases.ts";
import { type Sink, watchRun } from "./relay.ts";
import { containerSteps, launchRun, stopRun } from "./runs.ts";
import { setupKey } from "./setup-key.ts";
import { ToolTrials } from "./tool-trial.ts";
import { ToolboxVolumes } from "./toolbox-volumes.ts";

interface Parts {
  stateDir: string;
  /** Holds a folder for each box of this kind. */
  boxesFolder: string;
  cache: CommitCache;
  toolbox: Toolbox;
  images: Images;
}

/** A throwaway container on the Docker daemon. */
export function containerKind({ stateDir, boxesFolder, cache, toolbox, images }: Parts): BoxKind {
  const bases = new PreparedBases(cache);
  const volumes = new ToolboxVolumes(stateDir, toolbox);
  const trials = new ToolTrials();
  const link = new DaemonLink(stateDir, async (daemon) => {
    await removeStrayContainers(daemon, listFolder(boxesFolder));
    await volumes.removeStrays(daemon);
  });

  async function containerOf(box: BoxRecord): Promise<Container> {
    const daemon = await link.get();
    return daemon.docker.getContainer(boxName(daemon, box.spec.id));
  }

  return {
    recover() {
      // Where containers were used, a crash may have left a builder running. Nothing waits for Docker.
      if (existsSync(boxesFolder)) link.get().catch(() => {});
    },

    async prepare(box, logFile, signal) {
      const { spec } = box;
      const progress = progressTo(logFile, signal);
      const daemon = await link.reach();
      const image = await images.ensure(daemon, spec.image, progress);
      const toolMounts = new Map<string, MountSettings>();
      for (const tool of spec.tools) toolMounts.set(tool, await volumes.mount(daemon, tool, image, progress));
      await trials.require(daemon, image, spec, toolMounts);
      const mounts = [...toolMounts.values()];
      const key = await setupKey(cache, spec, image.id, spec.base);
      const sameKey =
        spec.commit === spec.base || key === (await setupKey(cache, spec, image.id, spec.commit));

      return bases.with(daemon, { spec, image, key }, progress, async (base) => {
        const broken = "failed" in base;
        // Otherwise the box goes without a base, since its commit or its command may be the cure.
        if (broken && spec.commit === spec.base && !spec.tolerateSetupFailure)
          return setupFailure(spec, base.failed);

        writeFileSync(containerMark(box), "");
        const from = broken ? { image: image.id, commit: null } : base;
        const plan = { name: boxName(daemon, spec.id), imagePath: image.path, limits: spec.limits, mounts };
        const container = await startContainer(daemon, { ...plan, image: from.image });
        if (broken) await createFolders(container);
        const workspace = workspaceOf(container);
        const { overwritten } =
          from.commit === spec.commit
            ? { overwritten: false }
            : await checkOut(workspace, spec.commit, cache.pack(spec.project, spec.commit, from.commit));

        await nameBase(workspace, spec);

        const commands = [...(broken || overwritten || !sameKey ? spec.setup : []), ...spec.afterCheckout];
        const failed = await runSetup(commands, containerSteps(container, progress.log), progress);
        await markPrepared(workspace, spec.hidden);
        if (failed === null) return null;
        return { ...setupFailure(spec, failed), ...(broken && failed === base.failed && { on: "base" }) };
      });
    },

    launch: async (box, run, program, record) => launchRun(await containerOf(box), run.name, program, record),

    watch(box, run, handle, signal) {
      const sinks = { stdout: fileSink(run.stdout), stderr: fileSink(run.stderr) };
      return watchRun(() => containerOf(box), run.name, handle, sinks, signal);
    },

    stop: async (box, _run, handle) => stopRun(await containerOf(box), handle),

    async collect(box) {
      return collectWork(workspaceOf(await containerOf(box)), box.spec.commit).catch((error: unknown) => {
        if (!hasStatus(error, 404)) throw error;
        throw new Refusal("not_found", `The container of box ${box.spec.id} is gone.`, "Run the pass again.");
      });
    },

    async destroy(box) {
      if (!existsSync(containerMark(box))) return;
      await link.reach();
      await removeContainer(await containerOf(box));
      rmSync(containerMark(box));
    },

    async check(image) {
      const checks: Check[] = [];
      try {
        const daemon = await link.reach();
        checks.push({ name: "Docker", status: "ok", message: `${daemon.description} answers.` });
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

/** Written before a container is made, so that a box that never got one can be removed without Docker. */
function containerMark(box: BoxRecord): string {
  return join(box.folder, "has-container");
}

function fileSink(file: string): Sink {
  return { received: statSync(file).size, write: (chunk) => appendFileSync(file, chunk) };
}
