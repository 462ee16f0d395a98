import type { Readable } from "node:stream";
import type { ImageInspectInfo } from "dockerode";
import { z } from "zod";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { muslLoader, platformName } from "../../toolbox/tools.ts";
import { startContainer, withIdleContainer } from "../containers.ts";
import type { Daemon } from "../daemon.ts";
import { containerShell } from "../exec.ts";
import { removeContainer, temporaryName } from "../temporary.ts";

/** An image that boxes can be made from. */
export const usableImageSchema = z.object({
  id: z.string(),
  path: z.string(),
  platform: z.string(),
  hasNode: z.boolean(),
  /** True if the image's variables set a proxy. */
  hasProxy: z.boolean(),
});
export type UsableImage = z.infer<typeof usableImageSchema>;

const dockerDefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/** `head` shows that coreutils are there. */
const requiredPrograms = ["sh", "head", "git"];

const trialLimits = { cpus: 1, memoryMb: 64, processes: 16 };

/** Without pipefail, a test that fails before a pipe would count as passed. */
async function requirePipefail(
  daemon: Daemon,
  name: string,
  image: string,
  imagePath: string,
): Promise<void> {
  const plan = { name: temporaryName(daemon), image, imagePath, limits: trialLimits };
  try {
    const { code } = await containerShell(await startContainer(daemon, plan))("set -o pipefail", []);
    if (code === 0) return;
  } finally {
    await removeContainer(daemon.docker.getContainer(plan.name));
  }
  throw new Refusal(
    "invalid",
    `The image ${name} has no bash, and its sh cannot tell that a command in a pipe has failed. A red gate could pass there.`,
    "Add bash to the image, or use the default image.",
  );
}

/** Checks an image's files, and refuses an image that lacks what a box needs. */
export function probeImage(daemon: Daemon, name: string, image: ImageInspectInfo): Promise<UsableImage> {
  const path = image.Config?.Env?.find((entry) => entry.startsWith("PATH="))?.slice(5) ?? dockerDefaultPath;
  const arch = image.Architecture === "amd64" ? "x64" : image.Architecture;

  return withIdleContainer(daemon, image.Id, [], async (container) => {
    const has = (file: string): Promise<boolean> =>
      container.infoArchive({ path: file }).then(
        (response: Readable) => Boolean(response.resume()),
        (error: { statusCode?: number }) => {
          // Docker answers with various statuses if a folder on PATH is missing or is a file, but always with a status.
          if (error.statusCode) return false;
          throw error;
        },
      );
    const onPath = async (program: string): Promise<boolean> => {
      // The system's folders come last on PATH, and are the likeliest.
      for (const folder of path.split(":").reverse()) if (await has(`${folder}/${program}`)) return true;
      return false;
    };

    for (const program of requiredPrograms) {
      if (await onPath(program)) continue;
      throw new Refusal(
        "invalid",
        `The image ${name} has no ${program} on its PATH.`,
        "A box's image needs sh, coreutils and git. Add what is missing, or use the default image.",
      );
    }
    if (!(await onPath("bash"))) await requirePipefail(daemon, name, image.Id, path);
    return {
      id: image.Id,
      path,
      platform: platformName("linux", arch, await has(muslLoader(arch))),
      hasNode: await onPath("node"),
      hasProxy: image.Config?.Env?.some((entry) => /^(https?|all)_proxy=./i.test(entry)) ?? false,
    };
  });
}
