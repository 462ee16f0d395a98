import { randomUUID } from "node:crypto";
import {
  copyFileSync,
  createWriteStream,
  existsSync,
  linkSync,
  mkdirSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { StartReply } from "../../core/contracts/boxes/sandbox-wire.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { Queue } from "../../core/queue.ts";
import { listFolder, removeFolder } from "../files.ts";
import { hostShell, spawnScript } from "../host-shell.ts";
import { succeed } from "../shell.ts";
import type { Revision } from "./check-out.ts";

const keptTips = 200;
const packsBeforeRepack = 30;

const receiveScript = `
set -e
export GIT_DIR="$1"
[ -d "$1/refs/tips" ] || { git init -q --bare --template=; mkdir -p "$1/refs/tips"; }
[ ! -s "$2" ] || git bundle unbundle "$2" >/dev/null
shift 2
for commit; do rm -f "$GIT_DIR/refs/tips/$commit.lock"; git update-ref "refs/tips/$commit" "$commit^{commit}"; done
`;

function outputOf(script: string, args: string[]): Readable {
  async function* output(): AsyncGenerator<Buffer> {
    const child = spawnScript(script, args);
    child.once("error", (error) => child.stdout.destroy(error)).stderr.resume();
    yield* child.stdout;
  }
  return Readable.from(output());
}

/**
 * A bare repository for each project's cache key, holding the commits that boxes were made from. No box depends on it
 * once it is prepared, so it may be deleted. A commit that is there with all its history has the ref
 * `refs/tips/COMMIT`, whose file time says when it was last used.
 */
export class CommitCache {
  private readonly queues = new Map<string, Queue>();
  private readonly uploads: string;

  constructor(private readonly folder: string) {
    this.uploads = join(folder, "uploads");
  }

  async discardUploads(): Promise<void> {
    if (listFolder(this.uploads).length > 0) await removeFolder(this.uploads);
  }

  /** Says what must be uploaded for the cache to have all these commits, or returns null if it has them. */
  needs(key: string, commits: string[]): StartReply["needs"] {
    const want = [...new Set(commits)].filter((commit) => !this.use(key, commit));
    return want.length > 0 ? { want, have: this.tips(key).slice(0, keptTips) } : null;
  }

  /** Imports a bundle. The bundle is empty if `want` are all ancestors of cached commits. */
  async receive(key: string, want: string[], bundle: Readable): Promise<void> {
    mkdirSync(this.uploads, { recursive: true });
    const file = join(this.uploads, randomUUID());
    try {
      await pipeline(bundle, createWriteStream(file));
      const result = await this.inTurn(key, () =>
        hostShell(receiveScript, [this.gitDir(key), file, ...want]),
      );
      if (result.code !== 0) {
        throw new Refusal(
          "invalid",
          `The sandbox could not take in the commits of ${key}: ${result.stderr}`,
          `Check that its disk has room. If its cache is damaged, delete ${this.gitDir(key)}.`,
        );
      }
    } finally {
      rmSync(file, { force: true });
    }
    // Nobody waits for this, and a failure only leaves the cache larger.
    this.inTurn(key, () => this.compact(key));
  }

  async keepOnly(keys: string[]): Promise<void> {
    const held = listFolder(this.folder).flatMap((name) => /^.+(?=\.git$)/.exec(name) ?? []);
    for (const key of held.filter((it) => !keys.includes(it)))
      await this.inTurn(key, () => removeFolder(this.gitDir(key)));
  }

  /** Links the project's packs into a repository on this machine. That is safe, since git never edits a pack. */
  linkPacks(key: string, target: string): Promise<void> {
    return this.inTurn(key, async () => {
      for (const pack of this.packs(key)) {
        for (const name of [`${pack}.pack`, `${pack}.idx`]) {
          const source = join(this.gitDir(key), "objects/pack", name);
          try {
            linkSync(source, join(target, name));
          } catch {
            copyFileSync(source, join(target, name));
          }
        }
      }
    });
  }

  /** Packs the objects of `wanted` for a repository that already has `known`. A failure truncates the pack. */
  pack(key: string, wanted: Revision, ...known: Revision[]): Readable {
    const commitsOf = (it: Revision): string[] => [it.commit, it.supplement].flatMap((id) => id ?? []);
    // One supplement is no ancestor of another, so git has to be told of the earlier one's tree.
    const had = known
      .flatMap(commitsOf)
      .flatMap((id) => (this.use(key, id) ? [`^${id}`, `^${id}^{tree}`] : []));
    const revisions = `${[...commitsOf(wanted), ...had].join("\n")}\n`;
    const script = `printf %s "$2" |
      git --git-dir="$1" -c core.bigFileThreshold=16m pack-objects -q --revs --delta-base-offset --stdout`;
    return outputOf(script, [this.gitDir(key), revisions]);
  }

  /** A file of a commit, or null if there is none. A link is followed as long as it stays in the commit. */
  async text(key: string, commit: string, path: string): Promise<string | null> {
    const script = `printf '%s\\n' "$2" | git --git-dir="$1" cat-file --batch --follow-symlinks`;
    const result = await hostShell(script, [this.gitDir(key), `${commit}:${path}`]);
    return /^\w+ blob \d+\n(.*)\n$/s.exec(succeed(result, `read ${path}`).toString())?.[1] ?? null;
  }

  async files(key: string, commit: string): Promise<{ path: string; type: string; id: string }[]> {
    const result = await hostShell('git --git-dir="$1" ls-tree -r -z "$2"', [this.gitDir(key), commit]);
    const entries = succeed(result, `list the files of ${commit}`)
      .toString()
      .matchAll(/(\w+) (\w+)\t([^\0]+)\0/g);
    return [...entries].map(([, type = "", id = "", path = ""]) => ({ path, type, id }));
  }

  private async compact(key: string): Promise<void> {
    if (this.packs(key).length < packsBeforeRepack) return;
    for (const tip of this.tips(key).slice(keptTips)) rmSync(this.tipFile(key, tip));
    await hostShell('git --git-dir="$1" repack -q -a -d -n', [this.gitDir(key)]);
  }

  private use(key: string, commit: string): boolean {
    const file = this.tipFile(key, commit);
    if (!existsSync(file)) return false;
    utimesSync(file, new Date(), new Date());
    return true;
  }

  /** Lists the cached commits, the most recently used first. */
  private tips(key: string): string[] {
    return listFolder(join(this.gitDir(key), "refs/tips"))
      .filter((name) => !name.endsWith(".lock"))
      .map((commit) => ({ commit, usedAt: statSync(this.tipFile(key, commit)).mtimeMs }))
      .sort((a, b) => b.usedAt - a.usedAt)
      .map(({ commit }) => commit);
  }

  private packs(key: string): string[] {
    const names = listFolder(join(this.gitDir(key), "objects/pack"));
    return names.flatMap((name) => /^pack-\w+(?=\.idx$)/.exec(name) ?? []);
  }

  private inTurn<T>(key: string, task: () => Promise<T>): Promise<T> {
    const queue = this.queues.get(key) ?? new Queue();
    this.queues.set(key, queue);
    return queue.add(task);
  }

  private gitDir(key: string): string {
    return join(this.folder, `${key}.git`);
  }

  private tipFile(key: string, commit: string): string {
    return join(this.gitDir(key), "refs/tips", commit);
  }
}
