import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { addAbortSignal, type Readable } from "node:stream";
import type { ImageBuildContext, ImageBuildOptions, ImageInfo } from "dockerode";
import { z } from "zod";
import type { Check } from "../../../core/contracts/projects/check.ts";
import { explain, Refusal } from "../../../core/contracts/refusal.ts";
import type { Progress } from "../../kind.ts";
import { SharedWork } from "../../shared-work.ts";
import { type Daemon, unlessAbsent } from "../daemon.ts";
import { probeImage, type UsableImage } from "./probe.ts";

/** The images that the sandbox builds itself, from the files in docker/. */
const recipes = {
  default: {
    dockerfile: "box.Dockerfile",
    title: "default box image",
    remedy:
      "Check that Docker can pull images, or name an image that it has, in BEEVERFORGE_BOX_IMAGE or with: beeverforge project set PROJECT --image IMAGE",
  },
  browser: {
    dockerfile: "browser.Dockerfile",
    title: "browser's image",
    remedy: "Check that Docker can pull images and reach Debian's packages.",
  },
};

interface Choice {
  name: string;
  /** Null for an image that is pulled. */
  built: keyof typeof recipes | null;
}

const eventSchema = z.object({
  stream: z.string().optional(),
  status: z.string().optional(),
  id: z.string().optional(),
  errorDetail: z.object({ message: z.string().optional() }).nullish(),
  /** Deprecated for `errorDetail`. */
  error: z.string().optional(),
});

export const tagsOf = (images: ImageInfo[], prefix: string): string[] =>
  images.flatMap(({ RepoTags }) => RepoTags ?? []).filter((tag) => tag.startsWith(prefix));

/** The images that boxes start from: a project's own, pulled if it is missing, or the default. */
export class Images {
  private readonly fetches = new SharedWork<void>();
  private readonly probed = new Map<string, UsableImage>();
  private readonly context: string;

  constructor(
    private readonly defaultImage: string | null,
    packageRoot: string,
  ) {
    this.context = join(packageRoot, "docker");
  }

  async ensure(daemon: Daemon, requested: string | null, progress: Progress): Promise<UsableImage> {
    return this.obtain(daemon, this.choose(daemon, requested), progress);
  }

  /** An image with Debian's Chromium. */
  ensureBrowser(daemon: Daemon, progress: Progress): Promise<UsableImage> {
    return this.obtain(daemon, this.own(daemon, "browser"), progress);
  }

  private async obtain(daemon: Daemon, { name, built }: Choice, progress: Progress): Promise<UsableImage> {
    const present = await this.find(daemon, name);
    if (present) return present;
    await this.fetches.join(name, progress, (shared) =>
      built ? this.build(daemon, name, built, shared) : pull(daemon, name, shared),
    );
    const fetched = await this.find(daemon, name);
    if (fetched) return fetched;
    throw new Refusal("unavailable", `Docker stopped before it had the image ${name}.`, "Try again.");
  }

  /** Gets a service's image. Unlike a box's image, it is not checked for any programs. */
  async pullIfMissing(daemon: Daemon, requested: string, progress: Progress): Promise<void> {
    const { name } = this.choose(daemon, requested);
    if (await unlessAbsent(daemon.docker.getImage(name).inspect())) return;
    await this.fetches.join(name, progress, (shared) => pull(daemon, name, shared));
  }

  async check(daemon: Daemon, requested: string | null): Promise<Check> {
    const { name, built } = this.choose(daemon, requested);
    const check = { name: "box image", status: "ok" } as const;
    if (await this.find(daemon, name)) return { ...check, message: `${name} is there and has git.` };
    if (built) return { ...check, message: "The default image will be built on first use." };
    const remedy = `To find out now whether that works: docker pull ${name}`;
    return { ...check, status: "warning", message: `${name} will be pulled on first use.`, remedy };
  }

  private own(daemon: Daemon, built: keyof typeof recipes): Choice {
    const tag = hash("sha256", readFileSync(join(this.context, recipes[built].dockerfile))).slice(0, 16);
    return { name: `${daemon.prefix}-${built}:${tag}`, built };
  }

  private choose(daemon: Daemon, requested: string | null): Choice {
    const name = requested ?? this.defaultImage;
    if (name === null) return this.own(daemon, "default");
    // The name is checked because dockerode puts it into a URL unescaped.
    if (/^\w[\w.:/@-]*$/.test(name) && !name.includes("..")) return { name, built: null };
    throw new Refusal("invalid", `"${name}" is not the name of an image.`, "Give one like node:24.");
  }

  private async find(daemon: Daemon, name: string): Promise<UsableImage | null> {
    const image = await unlessAbsent(daemon.docker.getImage(name).inspect());
    if (!image) return null;
    const usable = this.probed.get(image.Id) ?? (await probeImage(daemon, name, image));
    this.probed.set(image.Id, usable);
    return usable;
  }

  private async build(
    daemon: Daemon,
    name: string,
    recipe: keyof typeof recipes,
    progress: Progress,
  ): Promise<void> {
    const { dockerfile, title, remedy } = recipes[recipe];
    progress.log(`Building the ${title}\n`);
    try {
      await buildImage(
        daemon,
        { context: this.context, src: [dockerfile] },
        { t: name, dockerfile },
        progress,
      );
    } catch (error) {
      throw new Refusal("unavailable", `The ${title} could not be built: ${explain(error)}`, remedy);
    }
    const images = await daemon.docker.listImages({ filters: daemon.filter() });
    const older = tagsOf(images, `${daemon.prefix}-${recipe}:`).filter((tag) => tag !== name);
    // Docker refuses to remove an image that is in use.
    await Promise.allSettled(older.map((tag) => daemon.docker.getImage(tag).remove()));
  }
}

export async function buildImage(
  daemon: Daemon,
  context: ImageBuildContext | Readable,
  options: ImageBuildOptions,
  progress: Progress,
): Promise<void> {
  const always = { labels: daemon.labels, forcerm: true, abortSignal: progress.signal };
  await report(await daemon.docker.buildImage(context, { ...options, ...always }), progress);
}

async function pull(daemon: Daemon, name: string, progress: Progress): Promise<void> {
  progress.log(`Pulling ${name}\n`);
  try {
    await report(await daemon.docker.pull(name, { abortSignal: progress.signal }), progress);
  } catch (error) {
    throw new Refusal(
      "unavailable",
      `The image ${name} could not be pulled: ${explain(error)}`,
      `Check its name. If it needs a login, pull it on Docker's machine: docker pull ${name}`,
    );
  }
}

/** Logs a pull or a build. Docker answers those with success, and reports a failure only among the events. */
async function report(events: NodeJS.ReadableStream, { log, signal }: Progress): Promise<void> {
  // After a failure nothing reads the stream, and an unhandled abort would then crash the process.
  const lines = createInterface({ input: addAbortSignal(signal, events as Readable) }).on("error", () => {});
  // A layer repeats its status with each bit of progress.
  const statuses = new Map<string, string>();
  for await (const line of lines) {
    if (!line.trim()) continue;
    const { stream, status, id = "", errorDetail, error } = eventSchema.parse(JSON.parse(line));
    if (errorDetail || error) throw new Error(errorDetail?.message || error || "Docker gave no reason");
    if (stream) log(stream);
    else if (status && statuses.get(id) !== status) {
      statuses.set(id, status);
      log(`${id && `${id}: `}${status}\n`);
    }
  }
}
