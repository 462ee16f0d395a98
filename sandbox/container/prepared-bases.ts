import type { BoxSpec } from "../../core/contracts/box.ts";
import type { CommitCache } from "../git/cache.ts";
import { checkOut } from "../git/workspace.ts";
import type { Progress } from "../kind.ts";
import { runSetup } from "../setup.ts";
import { SharedWork } from "../shared-work.ts";
import { createFolders, removeContainer, startContainer, temporaryName, workspaceOf } from "./containers.ts";
import { type Daemon, unlessAbsent } from "./daemon.ts";
import { paths } from "./layout.ts";
import type { UsableImage } from "./probe.ts";
import { containerSteps } from "./runs.ts";

/** An image with a clone at `commit` on which `setup` has run, or the command that failed there. */
type PreparedBase = { image: string; commit: string } | { failed: string };

const projectLabel = "beeverforge.project";
const commitLabel = "beeverforge.commit";
const keptPerProject = 3;

export class PreparedBases {
  private readonly builds = new SharedWork<PreparedBase>();
  /** Images that a box is about to start from. Once it has a container, Docker itself protects them. */
  private readonly held: string[] = [];

  constructor(private readonly cache: CommitCache) {}

  /** Calls `use` with the base for this key, building it from `spec.base` if there is none. */
  async with<T>(
    daemon: Daemon,
    { spec, image, key }: { spec: BoxSpec; image: UsableImage; key: string },
    progress: Progress,
    use: (base: PreparedBase) => Promise<T>,
  ): Promise<T> {
    const tag = `${repository(daemon)}:${key}`;
    this.held.push(tag);
    try {
      const base = await this.builds.join(tag, progress, async (shared) => {
        const existing = await unlessAbsent(daemon.docker.getImage(tag).inspect());
        const commit = existing?.Config.Labels[commitLabel];
        return commit ? { image: tag, commit } : this.build(daemon, spec, image, key, shared);
      });
      return await use(base);
    } finally {
      this.held.splice(this.held.indexOf(tag), 1);
    }
  }

  private async build(
    daemon: Daemon,
    spec: BoxSpec,
    image: UsableImage,
    key: string,
    progress: Progress,
  ): Promise<PreparedBase> {
    progress.log(`Preparing a base from ${spec.base.slice(0, 12)}\n`);
    const name = temporaryName(daemon);
    try {
      // The image inherits the builder's labels.
      const labels = { [projectLabel]: spec.project, [commitLabel]: spec.base };
      const plan = { name, image: image.id, imagePath: image.path, limits: spec.limits, labels };
      const builder = await startContainer(daemon, plan);
      const workspace = workspaceOf(builder);
      await createFolders(builder);
      await checkOut(workspace, spec.base, this.cache.pack(spec.project, spec.base, null));
      const failed = await runSetup(spec.setup, containerSteps(builder, progress.log), progress);
      if (failed !== null) return { failed };
      if (spec.setup.length > 0) await workspace.shell('rm -rf "$1"/*', [paths.runs]);
      await builder.commit({ repo: repository(daemon), tag: key });
    } finally {
      await removeContainer(daemon.docker.getContainer(name));
    }
    await this.reclaim(daemon, spec.project);
    return { image: `${repository(daemon)}:${key}`, commit: spec.base };
  }

  private async reclaim(daemon: Daemon, project: string): Promise<void> {
    const images = await daemon.docker.listImages({ filters: daemon.filter({ [projectLabel]: project }) });
    const superseded = images
      .sort((a, b) => b.Created - a.Created)
      .flatMap(({ RepoTags }) => RepoTags ?? [])
      .filter((tag) => tag.startsWith(`${repository(daemon)}:`))
      .slice(keptPerProject)
      .filter((tag) => !this.held.includes(tag));
    // Docker refuses to remove one that a container uses. It goes after a later build.
    await Promise.allSettled(superseded.map((tag) => daemon.docker.getImage(tag).remove()));
  }
}

function repository(daemon: Daemon): string {
  return `${daemon.prefix}-prepared`;
}
