import type { Mirror } from "./mirror.ts";
import { git } from "./run.ts";

/** Maps each path that leads to a file of the commit, also through symbolic links, to its blob's id. */
export async function blobsAt(
  { dir }: Mirror,
  commit: string,
  paths: string[],
): Promise<Map<string, string>> {
  const asked = [...new Set(paths)].filter((path) => !/[\n\r\0]/.test(path));
  if (asked.length === 0) return new Map();
  const input = asked.map((path) => `${commit}:${path}\n`).join("");
  const output = await git(dir, ["cat-file", "--batch-check", "--follow-symlinks"], { input });
  // For a link that leads nowhere in the commit, git prints a second line.
  const answers = output.match(/^(?:symlink|dangling|loop|notdir) \d+\n.*|^.+/gm) ?? [];
  return new Map(
    asked.flatMap((path, at) => {
      const blob = /^(\w+) blob \d+$/.exec(answers[at] ?? "")?.[1];
      return blob ? [[path, blob] as const] : [];
    }),
  );
}
