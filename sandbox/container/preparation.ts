import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Container, MountSettings } from "dockerode";
import type { BoxSpec, SetupCredentials } from "../../core/contracts/boxes/box.ts";
import { cacheKeyOf } from "../../core/policy/boxes/cache-key.ts";
import type { CommitCache } from "../git/cache.ts";
import { checkOut, nameBase, type Revision, refreshIndexes, warmUp } from "../git/check-out.ts";
import { markPrepared } from "../git/workspace.ts";
import type { BoxRecord, Progress, SetupFailure } from "../kind.ts";
import { setupFailure } from "../setup.ts";
import { setUpBox } from "./box-setup.ts";
import type { BoxSidecars } from "./box-sidecars.ts";
import { settleUser } from "./box-user.ts";
import { browserOf } from "./browsers.ts";
import { boxName, createFolders, imageLabel, startContainer, workspaceOf } from "./containers.ts";
import { type Daemon, unlessAbsent } from "./daemon.ts";
import { firewallsOf } from "./firewall/firewalls.ts";
import type { Images } from "./images/images.ts";
import type { BaseImage, PreparedBases } from "./images/prepared-bases.ts";
import type { UsableImage } from "./images/probe.ts";
import type { ProjectImages } from "./images/project-images.ts";
import { setupKey } from "./images/setup-key.ts";
import { dockerNetwork, type NetworkPlan, planOfBox } from "./network/plan.ts";
import { noteTraffic } from "./network/traffic.ts";
import { needsRelay } from "./sidecars.ts";
import { removeContainer } from "./temporary.ts";
import { ToolTrials } from "./tool-trial.ts";
import type { ToolboxVolumes } from "./toolbox-volumes.ts";

interface Parts {
  cache: CommitCache;
  images: Images;
  projectImages: ProjectImages;
  bases: PreparedBases;
  volumes: ToolboxVolumes;
  sidecars: BoxSidecars;
}

/** What a box's container is made of. Without a base, it starts from the project's image. */
interface Origin {
  image: UsableImage;
  mounts: MountSettings[];
  base: BaseImage | null;
}

/** A running container with its firewall, in which no command of the project has run. */
interface Started {
  container: Container;
  /** Why an optional firewall is not whole, if it is not. */
  gap: string | null;
  /** Set once its relay and services run. */
  network?: NetworkPlan;
}

interface Standby extends Started {
  origin: Origin;
  /** The result of `startsOf` when it was ready. */
  starts: string[];
  /** The commit that it has checked out ahead, with what `checkOut` said and returned. */
  moved?: Revision & { said: string; overwritten: boolean };
}

/** This file is written before a container is made, so that a box without one can be removed without Docker. */
const containerMark = (box: BoxRecord): string => join(box.folder, "has-container");

export const hasContainer = (box: BoxRecord): boolean => existsSync(containerMark(box));

/** Makes a box's container and workspace, and removes them again. */
export class Preparation {
  private readonly trials = new ToolTrials();
  private readonly standbys = new WeakMap<BoxRecord, Standby>();

  constructor(private readonly parts: Parts) {}

  /** Does what needs neither the commit nor a credential. Returns false if the base is not built, which needs them. */
  async standBy(
    daemon: Daemon,
    box: BoxRecord,
    credentialNames: string[],
    progress: Progress,
  ): Promise<boolean> {
    const { cache, bases, sidecars } = this.parts;
    const { spec } = box;
    const { image, mounts } = await this.imageFor(daemon, spec, progress);
    const base = await bases.find(daemon, await setupKey(cache, spec, image.id, spec.base, credentialNames));
    if (!base) return false;
    progress.signal.throwIfAborted();
    const origin = { image, mounts, base };
    const started = await this.start(daemon, box, origin);
    // Without a whole firewall the agent might reach the services, so they wait for the gate.
    if (!started.gap)
      started.network = await sidecars.start(daemon, box, planOfBox(spec, image), image, progress);
    await warmUp(
      workspaceOf(started.container),
      base.commit === spec.base ? undefined : cache.pack(cacheKeyOf(spec), { commit: spec.base }, base),
    );
    const starts = await startsOf(daemon, box);
    const { network } = started;
    const sidecarCount = network ? Object.keys(network.services).length + Number(needsRelay(network)) : 0;
    // One of its containers may have stopped already.
    if (starts.length > sidecarCount) this.standbys.set(box, { ...started, origin, starts });
    return true;
  }

  /** A standby is moved once at most, so that it never has traces of another commit. */
  async checkOutAhead(box: BoxRecord, spec: BoxSpec): Promise<void> {
    const standby = this.standbys.get(box);
    if (!standby || standby.moved) return;
    this.standbys.delete(box);
    const { commit, supplement } = spec;
    let said = "";
    const overwritten = await this.checkOut(standby, spec, standby.origin.base, (text) => (said += text));
    this.standbys.set(box, { ...standby, moved: { commit, supplement, said, overwritten } });
  }

  async prepare(
    daemon: Daemon,
    box: BoxRecord,
    progress: Progress,
    credentials?: SetupCredentials,
  ): Promise<SetupFailure | null> {
    const { cache, bases, sidecars } = this.parts;
    const { spec } = box;
    const { image, mounts } = await this.imageFor(daemon, spec, progress);
    const secrets = credentials?.env ?? {};
    const keyOf = (commit: string) => setupKey(cache, spec, image.id, commit, Object.keys(secrets));
    const [key, keyOfCommit] = await Promise.all([
      keyOf(spec.base),
      spec.commit !== spec.base && keyOf(spec.commit),
    ]);
    const sameKey = !keyOfCommit || keyOfCommit === key;

    return bases.with(daemon, { spec, image, key, secrets }, progress, async (base) => {
      noteTraffic(box, "reached", ...(base.traffic?.reached ?? []));
      noteTraffic(box, "blocked", ...(base.traffic?.blocked ?? []));
      const broken = "failed" in base;
      // In other cases the box starts without a base, since its commit or its command may fix the setup.
      if (broken && spec.commit === spec.base && !spec.tolerateSetupFailure)
        return setupFailure(spec, base.failed);

      const from = broken ? null : base;
      const origin = { image, mounts, base: from };
      const standby = await this.takeStandby(daemon, box, origin);
      if (standby) progress.log("This box was started while the agent worked.\n");
      const started = standby ?? (await this.start(daemon, box, origin));
      const { container, gap } = started;
      if (gap) progress.log(`The firewall is optional for this project, and is not whole: ${gap}.\n`);
      const network =
        started.network ?? (await sidecars.start(daemon, box, planOfBox(spec, image), image, progress));
      if (broken) {
        await createFolders(container);
        await settleUser(container);
      }
      const workspace = workspaceOf(container);
      let overwritten = false;
      const isPrepared = from?.commit === spec.commit && from.supplement === spec.supplement;
      if (standby?.moved) {
        progress.log(standby.moved.said);
        overwritten = standby.moved.overwritten;
      } else if (isPrepared) await nameBase(workspace, spec);
      else overwritten = await this.checkOut(started, spec, from, progress.log);

      const isStale = spec.setupBuildsSource === true && !isPrepared;
      const setupAgain = broken || overwritten || !sameKey || isStale;
      const failed = await setUpBox(container, { spec, network, setupAgain, credentials }, progress);
      if (!spec.disposable && spec.supplement) await refreshIndexes(workspace);
      if (!spec.disposable) await markPrepared(workspace, spec.hidden);
      if (failed === null) return null;
      return { ...setupFailure(spec, failed), ...(broken && failed === base.failed && { on: "base" }) };
    });
  }

  async undo(daemon: Daemon, box: BoxRecord): Promise<void> {
    this.standbys.delete(box);
    if (box.spec.inbound) await removeContainer(browserOf(daemon, box));
    await this.parts.sidecars.remove(daemon, box);
    await removeContainer(daemon.docker.getContainer(boxName(daemon, box)));
    await firewallsOf(daemon).settled();
    rmSync(containerMark(box));
  }

  private checkOut(
    started: Started | Standby,
    spec: BoxSpec,
    from: BaseImage | null,
    log: Progress["log"],
  ): Promise<boolean> {
    // A standby has taken in the objects of its base.
    const known = [from ?? [], "origin" in started ? { commit: spec.base } : []].flat();
    const pack = this.parts.cache.pack(cacheKeyOf(spec), spec, ...known);
    return checkOut(workspaceOf(started.container), spec, { log }, pack);
  }

  private async imageFor(daemon: Daemon, spec: BoxSpec, progress: Progress): Promise<Omit<Origin, "base">> {
    const { images, projectImages, volumes } = this.parts;
    const built = spec.dockerfile && (await projectImages.ensure(daemon, spec, spec.dockerfile, progress));
    const image = await images.ensure(daemon, built || spec.image, progress);
    const mounts = new Map<string, MountSettings>();
    for (const tool of spec.tools) mounts.set(tool, await volumes.mount(daemon, tool, image, progress));
    await this.trials.require(daemon, image, spec, mounts);
    return { image, mounts: [...mounts.values()] };
  }

  /** A standby counts only if it is what would be started now, and none of its containers has stopped since. */
  private async takeStandby(daemon: Daemon, box: BoxRecord, origin: Origin): Promise<Standby | null> {
    const standby = this.standbys.get(box);
    this.standbys.delete(box);
    if (!standby || !isDeepStrictEqual(standby.origin, origin)) return null;
    const { moved = box.spec } = standby;
    if (moved.commit !== box.spec.commit || moved.supplement !== box.spec.supplement) return null;
    return isDeepStrictEqual(standby.starts, await startsOf(daemon, box)) ? standby : null;
  }

  private async start(daemon: Daemon, box: BoxRecord, { image, mounts, base }: Origin): Promise<Started> {
    if (hasContainer(box)) await this.undo(daemon, box);
    writeFileSync(containerMark(box), "");
    const container = await startContainer(daemon, {
      name: boxName(daemon, box),
      image: base?.image ?? image.id,
      canWait: base?.canWait,
      imagePath: image.path,
      limits: box.spec.limits,
      mounts,
      labels: { [imageLabel]: image.id },
      network: dockerNetwork(planOfBox(box.spec, image)),
    });
    return { container, gap: await firewallsOf(daemon).open(container) };
  }
}

/** When each of the box's running containers started. */
async function startsOf(daemon: Daemon, box: BoxRecord): Promise<string[]> {
  const running = await daemon.docker.listContainers({ filters: { name: [boxName(daemon, box)] } });
  const states = await Promise.all(
    running.map(({ Id }) => unlessAbsent(daemon.docker.getContainer(Id).inspect())),
  );
  return states.flatMap((it) => (it?.State.Status === "running" ? it.State.StartedAt : [])).sort();
}
