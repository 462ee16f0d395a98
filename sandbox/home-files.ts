import { Readable } from "node:stream";
import { limits } from "../core/contracts/limits.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { hasStatus } from "./container/daemon.ts";
import type { Shell } from "./shell.ts";

// Files travel as a tree's id and a git pack, because git is the one archiver that every image has.

/** A box's HOME, and a path of the box that is free for a scratch repository. */
export interface Home {
  shell: Shell;
  path: string;
  scratch: string;
}

const enter = `set -e; cd "$1"; export GIT_DIR="$2.$$"; trap 'rm -rf "$GIT_DIR"' EXIT; shift 2
git init -q --bare --template=; export GIT_WORK_TREE="$PWD"`;

const pack = `${enter}
for path; do if [ -e "$path" ]; then git add --force -- "$path"; fi; done
tree=$(git write-tree); echo "$tree"; echo "$tree" | git pack-objects -q --revs --stdout`;

const unpack = `${enter}
read -r tree; git unpack-objects -q; git read-tree "$tree"; git checkout-index --all --force`;

export async function packHome({ shell, path, scratch }: Home, paths: string[]): Promise<Buffer> {
  const next = "The next pass starts a new one.";
  const { code, stdout, stderr } = await shell(pack, [path, scratch, ...paths]).catch((error: unknown) => {
    if (hasStatus(error, 404)) throw new Refusal("not_found", "The agent's conversation is gone.", next);
    throw error;
  });
  if (code !== 0)
    throw new Refusal("conflict", `The agent's conversation could not be saved: ${stderr}`, next);
  if (stdout.length <= limits.sessionBytes) return stdout;
  const message = `The agent's conversation is over ${limits.sessionBytes / 2 ** 20} MB, and was not saved.`;
  throw new Refusal("too_large", message, next);
}

/** If this fails, the CLI says that it cannot find its conversation, and the job starts a new one. */
export async function unpackHome({ shell, path, scratch }: Home, files: Buffer): Promise<void> {
  await shell(unpack, [path, scratch], Readable.from([files]));
}
