import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import type { Traffic } from "../../../core/contracts/boxes/network.ts";
import { cacheKeyOf } from "../../../core/policy/boxes/cache-key.ts";
import type { CommitCache } from "../../git/cache.ts";
import { checkOut, type Revision } from "../../git/check-out.ts";
import type { Progress } from "../../kind.ts";
import { runSetup } from "../../setup.ts";
import { SharedWork } from "../../shared-work.ts";
import { settleUser } from "../box-user.ts";
import { createFolders, startContainer, supplyWait, workspaceOf } from "../containers.ts";
import { type Daemon, unlessAbsent } from "../daemon.ts";
import { paths } from "../layout.ts";
import { dockerNetwork, learns, planOfBuilder } from "../network/plan.ts";
import { addTraffic, noTraffic } from "../network/traffic.ts";
import { containerSteps } from "../runs.ts";
import type { Sidecars } from "../sidecars.ts";
import { removeContainer, temporaryName } from "../temporary.ts";
import { type BaseCache, baseLabels, repositoryOf } from "./base-cache.ts";
import type { UsableImage } from "./probe.ts";
import { scrub } from "./scrub.ts";

/** An image with a clone at `commit` on which `setup` has run. */
export interface BaseImage extends Revision {
  image: string;
  /** False for a base of an earlier version. */
  canWait: boolean;
  /** The hosts that `setup` asked its proxy for. Null if the base was built without one. */
  traffic: Traffic | null;
}

/** A base, or the command that failed while it was built. */
type PreparedBase = BaseImage | ({ failed: string } & Pick<BaseImage, "traffic">);

interface BaseRequest {
  spec: BoxSpec;
  image: UsableImage;
  key: string;
  secrets: Record<string, string>;
}

const commitLabel = "beeverforge.commit";
const supplementLabel = "beeverforge.supplement";
const waitLabel = "beeverforge.waits";
const reachedLabel = "beeverforge.reached";

export class PreparedBases {
  private readonly builds = new SharedWork<PreparedBase>();

  constructor(
    private readonly cache: CommitCache,
    private readonly sidecars: Sidecars,
    private readonly baseCache: BaseCache,
  ) {}

  /** The base for this key, if it has been built. */
  find(daemon: Daemon, key: string): Promise<BaseImage | null> {
    return find(daemon, `${repositoryOf(daemon)}:${key}`);
  }

  /** Calls `use` with the base for this key, building it from `spec.base` if there is none. */
  async with<T>(
    daemon: Daemon,
    wanted: BaseRequest,
    progress: Progress,
    use: (base: PreparedBase) => Promise<T>,
  ): Promise<T> {
    const tag = `${repositoryOf(daemon)}:${wanted.key}`;
    const learning = learns(wanted.spec, wanted.image) && wanted.spec.setup.length > 0;
    const obtain = (): Promise<PreparedBase> =>
      this.builds.join(tag, progress, async (shared) => {
        const existing = await find(daemon, tag);
        if (!learning) return existing ?? this.build(daemon, wanted, false, null, shared);
        return existing?.traffic ? existing : this.learn(daemon, wanted, existing, shared);
      });
    const release = this.baseCache.hold(wanted.key);
    try {
      const base = await obtain();
      // This call may have shared another box's build, which learned no hosts. It then builds once more.
      return await use(learning && !base.traffic && "image" in base ? await obtain() : base);
    } finally {
      release();
    }
  }

  /** Builds with a proxy that notes hosts. That proxy must never be what makes a project fail. */
  private async learn(
    daemon: Daemon,
    wanted: BaseRequest,
    existing: PreparedBase | null,
    progress: Progress,
  ): Promise<PreparedBase> {
    const base = await this.build(daemon, wanted, true, noTraffic(), progress);
    if ("image" in base) return base;
    if (existing) return { ...existing, traffic: base.traffic };
    progress.log(
      "It failed while the hosts that it reaches were being noted, so it runs again without that proxy.\n",
    );
    return this.build(daemon, wanted, false, base.traffic, progress);
  }

  private async build(
    daemon: Daemon,
    { spec, image, key, secrets }: BaseRequest,
    learning: boolean,
    seen: Traffic | null,
    progress: Progress,
  ): Promise<PreparedBase> {
    progress.log(`Preparing a base from ${spec.base.slice(0, 12)}\n`);
    const name = temporaryName(daemon);
    const { limits } = spec;
    const revision = { commit: spec.base, supplement: spec.baseSupplement };
    const plan = planOfBuilder(spec, learning);
    const traffic = seen ?? (plan.closed ? noTraffic() : null);
    try {
      // The image inherits the builder's labels.
      const labels = {
        ...baseLabels(spec),
        [commitLabel]: spec.base,
        [supplementLabel]: spec.baseSupplement ?? "",
      };
      const network = dockerNetwork(plan);
      const builder = await startContainer(daemon, {
        name,
        image: image.id,
        imagePath: image.path,
        limits,
        labels,
        network,
      });
      const workspace = workspaceOf(builder);
      await createFolders(builder);
      await settleUser(builder);
      await checkOut(workspace, revision, progress, this.cache.pack(cacheKeyOf(spec), revision));
      if (spec.setup.length > 0) {
        const note = (list: keyof Traffic, host: string) => void (traffic && addTraffic(traffic, list, host));
        const made = await this.sidecars.start(
          daemon,
          { owner: name, plan, note },
          { image, limits },
          progress,
        );
        const failed = await runSetup(
          spec.setup,
          containerSteps(builder, spec, made, progress.log, secrets),
          progress,
        );
        if (failed !== null) return { failed, traffic };
        await workspace.shell('rm -rf "$1"/*', [paths.runs]);
        await scrub(builder, secrets, progress);
      }
      // It is stopped first, so that no program of the image can replace what is put in.
      await builder.kill();
      await supplyWait(daemon, builder);
      const reached = traffic ? ` ${reachedLabel}="${traffic.reached.join(" ")}"` : "";
      const changes = `LABEL ${waitLabel}=${daemon.prefix}${reached}`;
      await builder.commit({ repo: repositoryOf(daemon), tag: key, changes });
    } finally {
      await this.sidecars.remove(daemon, name);
      await removeContainer(daemon.docker.getContainer(name));
    }
    await this.baseCache.dropSuperseded(daemon, spec);
    return { image: `${repositoryOf(daemon)}:${key}`, ...revision, traffic, canWait: true };
  }
}

async function find(daemon: Daemon, tag: string): Promise<BaseImage | null> {
  const labels = (await unlessAbsent(daemon.docker.getImage(tag).inspect()))?.Config.Labels ?? {};
  const commit = labels[commitLabel];
  const reached = labels[reachedLabel]?.split(" ").filter(Boolean);
  const supplement = labels[supplementLabel] || undefined;
  const canWait = labels[waitLabel] === daemon.prefix;
  return commit
    ? { image: tag, commit, supplement, canWait, traffic: reached ? { reached, blocked: [] } : null }
    : null;
}
