import { parse } from "yaml";
import { z } from "zod";
import { limits } from "../../core/contracts/limits.ts";
import type { Mirror } from "../git/mirror.ts";

const workflowShape = z.object({
  on: z.union([
    z.string().transform((event) => [event]),
    z.array(z.string()),
    z.record(z.string(), z.unknown()),
  ]),
});
const filtersShape = z.strictObject({
  branches: z.array(z.string()).optional(),
  types: z.array(z.string()).optional(),
});

function runsOnEveryPull(file: Uint8Array, baseBranch: string): boolean {
  try {
    const { on } = workflowShape.parse(parse(new TextDecoder().decode(file)));
    if (Array.isArray(on)) return on.includes("pull_request") || on.includes("push");
    if (on.push === null) return true;
    // With any other filter, such as on paths, it may rightly stay away.
    const { branches = [baseBranch], types = ["opened", "synchronize"] } = filtersShape.parse(
      on.pull_request === null ? {} : on.pull_request,
    );
    return branches.includes(baseBranch) && types.includes("opened") && types.includes("synchronize");
  } catch {
    return false;
  }
}

/** Whether a workflow in the first of these folders that has any is sure to run on the commit's pull request. */
export async function hasPullWorkflow(
  mirror: Mirror,
  commit: string,
  baseBranch: string,
  folders: string[],
): Promise<boolean> {
  for (const folder of folders) {
    const paths = (await mirror.listFiles(commit, folder)).filter((path) =>
      /^[^/]+\.ya?ml$/.test(path.slice(folder.length + 1)),
    );
    for (const path of paths) {
      const file = await mirror.readFile(commit, path, limits.manifestBytes);
      if (file instanceof Uint8Array && runsOnEveryPull(file, baseBranch)) return true;
    }
    if (paths.length > 0) break;
  }
  return false;
}
