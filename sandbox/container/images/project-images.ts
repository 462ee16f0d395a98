import { hash } from "node:crypto";
import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import { cacheKeyOf } from "../../../core/policy/boxes/cache-key.ts";
import type { CommitCache } from "../../git/cache.ts";
import type { Progress } from "../../kind.ts";
import { SharedWork } from "../../shared-work.ts";
import { type Daemon, unlessAbsent } from "../daemon.ts";
import { withOpenNetwork } from "../firewall/bare-network.ts";
import { buildImage, tagsOf } from "./images.ts";

const keptPerProject = 3;

const digest = (text: string): string => hash("sha256", text).slice(0, 24);

const repositoryOf = (daemon: Daemon, cacheKey: string): string =>
  `${daemon.prefix}-built-${digest(cacheKey)}`;
const STEPS = "-steps";

/** Images built from a project's own Dockerfile. Only the base branch's is ever built. */
export class ProjectImages {
  private readonly builds = new SharedWork<void>();

  constructor(private readonly cache: CommitCache) {}

  /** Returns the image's name. Docker's cache gives the same image unless a file that it copies has changed. */
  async ensure(daemon: Daemon, spec: BoxSpec, dockerfile: string, progress: Progress): Promise<string> {
    const files = await this.cache.files(cacheKeyOf(spec), spec.base);
    const own = files.find(({ path, type }) => path === dockerfile && type === "blob");
    if (!own) {
      throw new Refusal(
        "invalid",
        `There is no ${dockerfile} on the base branch of ${spec.project}.`,
        `Commit it, or name another with: beeverforge project set ${spec.project} --dockerfile PATH`,
      );
    }
    const repository = repositoryOf(daemon, cacheKeyOf(spec));
    const name = `${repository}:${digest(JSON.stringify([dockerfile, files]))}`;
    await this.builds.join(name, progress, async (shared) => {
      if (await unlessAbsent(daemon.docker.getImage(name).inspect())) return;
      shared.log(`Building the image from ${dockerfile}\n`);
      const steps: string[] = [];
      const log: Progress["log"] = (data) => {
        steps.push(...(/(?<=^ ---> )[0-9a-f]{12}$/m.exec(String(data)) ?? []));
        shared.log(data);
      };
      try {
        await withOpenNetwork(daemon, spec, (networkmode) => {
          const context = this.cache.archive(cacheKeyOf(spec), spec.base);
          return buildImage(daemon, context, { t: name, dockerfile, networkmode }, { ...shared, log });
        });
      } catch (error) {
        if (error instanceof Refusal) throw error;
        throw new Refusal(
          "invalid",
          `The image could not be built from ${dockerfile}: ${explain(error)}`,
          "Correct it on the base branch. Docker's classic builder is used, which has no RUN --mount and no heredocs.",
        );
      } finally {
        await nameLeftovers(daemon, repository, steps);
      }
      await reclaim(daemon, repository, name);
    });
    return name;
  }

  async keepOnly(daemon: Daemon, cacheKeys: string[]): Promise<void> {
    const start = `${daemon.prefix}-built-`;
    const kept = cacheKeys.map((key) => repositoryOf(daemon, key));
    const images = await daemon.docker.listImages({ filters: { reference: [`${start}*`] } });
    const unwanted = tagsOf(images, start).filter(
      (tag) => !kept.some((repository) => tag.startsWith(repository)),
    );
    await Promise.allSettled(unwanted.map((tag) => daemon.docker.getImage(tag).remove()));
  }
}

/** Tags earlier stages and the last step of a failed build. They hold the project's code, and must be removable. */
async function nameLeftovers(daemon: Daemon, repository: string, steps: string[]): Promise<void> {
  const unnamed = await daemon.docker.listImages({ filters: { dangling: ["true"] } });
  for (const step of steps.filter((it) => unnamed.some(({ Id }) => Id.startsWith(`sha256:${it}`))))
    await daemon.docker.getImage(step).tag({ repo: repository + STEPS, tag: step });
}

/** Each commit adds a tag. This keeps one tag on each of the newest images, and removes the rest. */
async function reclaim(daemon: Daemon, repository: string, newest: string): Promise<void> {
  const images = await daemon.docker.listImages({ filters: { reference: [repository] } });
  const superseded = images
    .sort((a, b) => b.Created - a.Created)
    .flatMap((image, rank) => {
      const tags = tagsOf([image], `${repository}:`);
      if (tags.includes(newest)) return tags.filter((tag) => tag !== newest).slice(keptPerProject);
      return tags.slice(rank < keptPerProject ? 1 : 0);
    });
  await Promise.allSettled(superseded.map((tag) => daemon.docker.getImage(tag).remove()));
}
