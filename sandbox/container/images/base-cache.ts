import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ImageInfo } from "dockerode";
import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import { cacheKeyOf } from "../../../core/policy/boxes/cache-key.ts";
import { listFolder } from "../../files.ts";
import type { Daemon } from "../daemon.ts";
import { tagsOf } from "./images.ts";

/** This label's value is the project's cache key. */
const projectLabel = "beeverforge.project";
/** Marks a base on which no `setup` ran, such as a role's. Those are cheap, and never evict the other bases. */
const bareLabel = "beeverforge.bare";
const keptPerProject = 3;

export const repositoryOf = (daemon: Daemon): string => `${daemon.prefix}-prepared`;

export const baseLabels = (spec: BoxSpec): Record<string, string> => ({
  [projectLabel]: cacheKeyOf(spec),
  [bareLabel]: String(spec.setup.length === 0),
});

const isLike =
  ({ setup }: BoxSpec) =>
  ({ Labels }: ImageInfo): boolean =>
    (Labels[bareLabel] === "true") === (setup.length === 0);

const imagesOf = (daemon: Daemon, spec: BoxSpec): Promise<ImageInfo[]> =>
  daemon.docker.listImages({ filters: daemon.filter({ [projectLabel]: cacheKeyOf(spec) }) });

function keysOf(daemon: Daemon, images: ImageInfo[]): string[] {
  const prefix = `${repositoryOf(daemon)}:`;
  return tagsOf(images, prefix).map((tag) => tag.slice(prefix.length));
}

/** Decides which prepared bases are kept. One that a container still uses is removed in a later round. */
export class BaseCache {
  /** The keys of the bases that boxes are about to start from, which must not be removed. */
  private readonly held: string[] = [];

  /** `uses` holds a file for each key, whose time says when it was last used. */
  constructor(private readonly uses: string) {}

  /** Protects a base from removal, and returns the function that releases it. */
  hold(key: string): () => void {
    mkdirSync(this.uses, { recursive: true });
    writeFileSync(join(this.uses, key), "");
    this.held.push(key);
    return () => void this.held.splice(this.held.indexOf(key), 1);
  }

  /** Looks for any base of the project, since the exact key needs a commit that may not be uploaded yet. */
  async has(daemon: Daemon, spec: BoxSpec): Promise<boolean> {
    return (await imagesOf(daemon, spec)).some(isLike(spec));
  }

  async dropSuperseded(daemon: Daemon, spec: BoxSpec): Promise<void> {
    const images = (await imagesOf(daemon, spec)).sort((a, b) => b.Created - a.Created);
    await this.remove(daemon, keysOf(daemon, images.filter(isLike(spec))).slice(keptPerProject));
    // A base that was built again, to learn its hosts, has lost its tag.
    const replaced = images.filter(({ RepoTags }) =>
      (RepoTags ?? []).every((tag) => tag.startsWith("<none>")),
    );
    await Promise.allSettled(replaced.map(({ Id }) => daemon.docker.getImage(Id).remove()));
  }

  async keepOnly(daemon: Daemon, cacheKeys: string[]): Promise<void> {
    const images = await daemon.docker.listImages({ filters: daemon.filter() });
    const unwanted = images.filter(({ Labels: { [projectLabel]: key } }) => key && !cacheKeys.includes(key));
    await Promise.allSettled(unwanted.map(({ Id }) => daemon.docker.getImage(Id).remove({ force: true })));
  }

  async dropUnused(daemon: Daemon, since: number): Promise<void> {
    const isUnused = (key: string): boolean =>
      (statSync(join(this.uses, key), { throwIfNoEntry: false })?.mtimeMs ?? 0) < since;
    const old = (await daemon.docker.listImages({ filters: daemon.filter() })).filter(
      ({ Created }) => Created * 1000 < since,
    );
    // An earlier version did not record uses, so its bases count as used now.
    for (const key of keysOf(daemon, old)) if (!existsSync(join(this.uses, key))) this.hold(key)();
    await this.remove(daemon, keysOf(daemon, old).filter(isUnused));
    const gone = listFolder(this.uses).filter((key) => isUnused(key) && !keysOf(daemon, old).includes(key));
    for (const key of gone) rmSync(join(this.uses, key));
  }

  private async remove(daemon: Daemon, keys: string[]): Promise<void> {
    const free = keys.filter((key) => !this.held.includes(key));
    await Promise.allSettled(
      free.map((key) => daemon.docker.getImage(`${repositoryOf(daemon)}:${key}`).remove()),
    );
  }
}
