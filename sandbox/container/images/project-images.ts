import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import tar from "tar-stream";
import type { BoxSpec } from "../../../core/contracts/boxes/box.ts";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import { type ClassicBuild, forClassicBuilder } from "../../../core/formats/dockerfile/classic.ts";
import type { Settings } from "../../../core/formats/dockerfile/stages.ts";
import { cacheKeyOf } from "../../../core/policy/boxes/cache-key.ts";
import { removeFolder } from "../../files.ts";
import type { CommitCache } from "../../git/cache.ts";
import { checkOut } from "../../git/check-out.ts";
import { hostShell } from "../../host-shell.ts";
import type { Progress } from "../../kind.ts";
import { SharedWork } from "../../shared-work.ts";
import { type Daemon, unlessAbsent } from "../daemon.ts";
import { withOpenNetwork } from "../firewall/bare-network.ts";
import { dockerfileName, packContext } from "./build-context.ts";
import { buildImage, type Images, tagsOf } from "./images.ts";
import { type Recipe, readRecipe } from "./recipe.ts";

const keptPerProject = 3;

const digest = (text: string): string => hash("sha256", text).slice(0, 24);

const repositoryOf = (daemon: Daemon, cacheKey: string): string =>
  `${daemon.prefix}-built-${digest(cacheKey)}`;
const STEPS = "-steps";

const architectures: Record<string, string> = { x86_64: "amd64", aarch64: "arm64" };

/** Images built from a project's own Dockerfile or devcontainer.json. Only the base branch's is ever built. */
export class ProjectImages {
  private readonly builds = new SharedWork<void>();

  constructor(
    private readonly cache: CommitCache,
    private readonly images: Images,
    /** Holds a checkout for each build that is under way. */
    private readonly checkouts: string,
  ) {}

  /** Returns the image's name. Docker's cache gives the same image unless a file that it copies has changed. */
  async ensure(daemon: Daemon, spec: BoxSpec, named: string, progress: Progress): Promise<string> {
    const files = await this.cache.files(cacheKeyOf(spec), spec.base);
    const recipe = await readRecipe(
      this.cache,
      spec,
      named,
      files.map(({ path }) => path),
    );
    const repository = repositoryOf(daemon, cacheKeyOf(spec));
    const tag = digest(JSON.stringify([recipe, files]));
    const name = `${repository}:${tag}`;
    await this.builds.join(name, progress, async (shared) => {
      if (await unlessAbsent(daemon.docker.getImage(name).inspect())) return;
      shared.log(`Building the image from ${recipe.path}\n`);
      if (recipe.notApplied.length > 0)
        shared.log(`Not applied from ${named}: ${recipe.notApplied.join(", ")}\n`);
      const steps: string[] = [];
      const log: Progress["log"] = (data) => {
        steps.push(...(/(?<=^ ---> )[0-9a-f]{12}$/m.exec(String(data)) ?? []));
        shared.log(data);
      };
      try {
        await this.build(daemon, spec, recipe, { repository, tag }, { ...shared, log });
      } catch (error) {
        if (error instanceof Refusal) throw error;
        throw new Refusal(
          "invalid",
          `The image could not be built from ${recipe.path}: ${explain(error)}`,
          `Correct it on the base branch. Or build it yourself on Docker's machine, and name the result: beeverforge project set ${spec.project} --dockerfile "" --image IMAGE`,
        );
      } finally {
        await nameLeftovers(daemon, repository, steps);
      }
      await reclaim(daemon, repository, name);
    });
    return name;
  }

  private async build(
    daemon: Daemon,
    spec: BoxSpec,
    recipe: Recipe,
    { repository, tag }: { repository: string; tag: string },
    progress: Progress,
  ): Promise<void> {
    const { Architecture } = daemon.engine;
    const filesImage = `${repository}${STEPS}:${tag}`;
    const classic = await forClassicBuilder(recipe.dockerfile, {
      ...recipe,
      platform: `linux/${architectures[Architecture] ?? Architecture}`,
      filesImage,
      settingsOf: (image) => this.settingsOf(daemon, image, progress),
    });
    const folder = join(this.checkouts, digest(filesImage));
    const [tree, store] = [join(folder, "tree"), join(folder, "store")];
    try {
      await importFiles(daemon, filesImage, classic.files);
      for (const made of [tree, join(store, "objects/pack")]) mkdirSync(made, { recursive: true });
      await this.cache.linkPacks(cacheKeyOf(spec), join(store, "objects/pack"));
      const base = { commit: spec.base, supplement: spec.baseSupplement };
      await checkOut({ shell: hostShell, tree, store }, base, progress);
      const options = { t: `${repository}:${tag}`, dockerfile: dockerfileName, buildargs: classic.args };
      await withOpenNetwork(daemon, spec, (networkmode) => {
        const context = packContext({ ...recipe, tree, dockerfile: classic.text });
        return buildImage(daemon, context, { ...options, networkmode }, progress).finally(() =>
          context.destroy(),
        );
      });
    } finally {
      await Promise.allSettled([removeFolder(folder), daemon.docker.getImage(filesImage).remove()]);
    }
  }

  private async settingsOf(daemon: Daemon, image: string, progress: Progress): Promise<Settings> {
    if (image !== "scratch") await this.images.pullIfMissing(daemon, image, progress);
    const config: { Env?: string[]; User?: string; WorkingDir?: string; Shell?: string[] } =
      image === "scratch" ? {} : ((await daemon.docker.getImage(image).inspect()).Config ?? {});
    const variables = (config.Env ?? []).map((it) => it.split(/=(.*)/s, 2) as [string, string]);
    return {
      variables: new Map(variables),
      user: config.User ?? "",
      folder: config.WorkingDir || "/",
      shell: config.Shell ?? ["/bin/sh", "-c"],
    };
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

/** Heredocs come from an image of their own, since `COPY . .` would take them along from the context. */
async function importFiles(daemon: Daemon, name: string, files: ClassicBuild["files"]): Promise<void> {
  if (files.length === 0) return;
  const archive = tar.pack();
  for (const { path, content, mode } of files) archive.entry({ name: path.slice(1), mode }, content);
  archive.finalize();
  await text(await daemon.docker.importImage(Readable.from(archive), { repo: name }));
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
