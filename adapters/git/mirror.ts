import { existsSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { isAbsolute, join, posix } from "node:path";
import type { Release } from "../../core/contracts/jobs/evidence.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { TreeEntry } from "../../core/policy/gates/setup-files.ts";
import type { RefChange, Remote } from "../../core/ports/forge.ts";
import { Queue } from "../../core/queue.ts";
import { Memo } from "./memo.ts";
import { findObjects, idsOf, readObjects } from "./objects.ts";
import { gitAt, refuseUnfetchable, refuseUnreachable } from "./remote.ts";
import { GitFailure, git, gitOrNull } from "./run.ts";
import { listTree } from "./tree-answers.ts";

const FETCHES_A_MAINTENANCE = 20;
const BRANCHES = "refs/remotes/origin/";
const TAGS = "refs/tags/";
const REF_FORMAT = "--format=%(refname) %(objectname) %(*objectname)";

/** The worker's bare copy of one project's repository. It is a cache, and may be deleted at any time. */
export class Mirror {
  /** Refs are changed by one command at a time, since those compete for locks. */
  readonly #changing = new Queue();

  /** How often git has fetched, and how often that was found to be needless. */
  #fetches = 0;
  #spared = 0;
  /** The fetches that have not begun, by their remotes. */
  readonly #dueFetches = new Map<string, Promise<void>>();
  readonly #memo: Memo;

  constructor(readonly dir: string) {
    this.#memo = new Memo(dir);
  }

  async open(): Promise<void> {
    if (existsSync(join(this.dir, "objects"))) return;
    await mkdir(this.dir, { recursive: true });
    await git(this.dir, ["init", "--quiet", "--bare", "--template="]);
  }

  #changeRefs(attempt: () => Promise<unknown>): Promise<void> {
    return this.#changing.add(async () => {
      await this.open();
      try {
        await attempt();
      } catch (error) {
        if (!(error instanceof GitFailure && error.words.includes(".lock"))) throw error;
        // Nothing else is changing refs, so these locks are from a process that was killed.
        const files = await readdir(this.dir, { recursive: true });
        for (const file of files) if (file.endsWith(".lock")) await rm(join(this.dir, file), { force: true });
        await attempt();
      }
    });
  }

  async #fetchNow(remote: Remote, refspecs: string[], more: string[] = []): Promise<void> {
    // Progress output tells a large fetch from a stalled one, and git reports it only with `--keep`.
    const reporting = remote.patienceMs ? ["--progress", "--keep"] : ["--quiet"];
    const options = [...reporting, ...more, "--prune", "--no-recurse-submodules", "--no-write-fetch-head"];
    const maintenance = this.#fetches % FETCHES_A_MAINTENANCE > 0 ? ["--no-auto-maintenance"] : [];
    const args = ["fetch", ...options, ...maintenance, "--", remote.url, ...refspecs];
    await gitAt(remote, this.dir, args).finally(() => this.#fetches++);
  }

  /** Throws git's own failure. */
  fetchRefs(remote: Remote, refspecs: string[], more: string[] = []): Promise<void> {
    return this.#changeRefs(() => this.#fetchNow(remote, refspecs, more));
  }

  /** Listing the refs of a folder on this machine takes one process, and a fetch that brings nothing takes four. */
  async #hasSameRefs({ url }: Remote): Promise<boolean> {
    if (!isAbsolute(url)) return false;
    const args = ["for-each-ref", REF_FORMAT, "refs/heads/", TAGS];
    const [theirs, ours] = await Promise.all([git(url, args, { asUser: true }), this.#listing()]).catch(
      () => [],
    );
    // Whatever is wrong with either, the fetch says it best.
    return Boolean(theirs) && theirs?.replaceAll(/^refs\/heads\//gm, BRANCHES) === ours;
  }

  /** Brings in all that the remote has at the time of the call. Callers that wait for an earlier fetch share the next one. */
  fetch(remote: Remote): Promise<void> {
    const key = `${remote.url} ${remote.patienceMs}`;
    const due = this.#dueFetches.get(key);
    if (due) return due;
    const begin = (): boolean => this.#dueFetches.get(key) === fetched && this.#dueFetches.delete(key);
    const fetched: Promise<void> = this.#changeRefs(async () => {
      begin();
      if (await this.#hasSameRefs(remote)) this.#spared++;
      else await this.#fetchNow(remote, [`+refs/heads/*:${BRANCHES}*`, `+${TAGS}*:${TAGS}*`]);
    }).catch((error) => {
      begin();
      return refuseUnfetchable(remote, error);
    });
    this.#dueFetches.set(key, fetched);
    return fetched;
  }

  /** Points each ref at an object. */
  async setRefs(refs: Map<string, string>): Promise<void> {
    const input = [...refs].map(([ref, id]) => `update ${ref} ${id}\n`).join("");
    if (input) await this.#changeRefs(() => git(this.dir, ["update-ref", "--stdin"], { input }));
  }

  /** Caches an answer that depends only on these commits. */
  remember<T>(commits: string[], question: string, ask: () => Promise<T>): Promise<T> {
    return this.#memo.about(commits, question, ask);
  }

  /** Caches an answer that also depends on what has been fetched. */
  untilFetched<T>(commits: string[], question: string, ask: () => Promise<T>): Promise<T> {
    return this.#memo.about(commits, `${question} after ${this.#fetches + this.#spared}`, ask);
  }

  async #changeOf(object: string | null, lease: string | null): Promise<RefChange> {
    if (object === null) return "delete";
    if (lease === null) return "create";
    const known = (await this.resolve([lease])).has(lease);
    return known && (await this.contains(object, lease)) ? "advance" : "rewrite";
  }

  /** Moves or deletes a ref on the remote. Returns false unless it was at `lease`, where null means absent. */
  async push(remote: Remote, object: string | null, ref: string, lease: string | null): Promise<boolean> {
    const [, branch] = /^refs\/heads\/(.+)/.exec(ref) ?? [];
    if (branch && object !== lease) await remote.vetPush?.(branch, await this.#changeOf(object, lease));
    const options = [
      "--porcelain",
      "--no-follow-tags",
      `--force-with-lease=${ref}:${lease ?? ""}`,
      ...remote.pushOptions,
    ];
    try {
      // A push has no silence limit, since the remote's hooks may be slow.
      const patient = { ...remote, patienceMs: undefined };
      await gitAt(patient, this.dir, ["push", ...options, "--", remote.url, `${object ?? ""}:${ref}`]);
      return true;
    } catch (error) {
      const rejection = error instanceof GitFailure && /^!\t.*\t(.*)$/m.exec(error.stdout)?.[1];
      if (!rejection) refuseUnreachable(remote, error);
      if (/stale info|already exists/.test(rejection)) return false;
      // Two pushes raced, for example after a lost reply. The next attempt sees where the ref is.
      if (/reference already exists|but expected/.test(error.words))
        throw new Refusal("unavailable", `${ref} moved while it was pushed.`, "It is tried again.");
      throw new Refusal(
        "conflict",
        `The repository refused ${ref}: ${rejection}\n${error.words}`,
        /checked out/.test(rejection) ? "Check out another branch there." : "Lift what git names above.",
      );
    }
  }

  /** Throws unless the remote would take a push. It changes nothing. */
  async tryPush(remote: Remote): Promise<void> {
    await this.open();
    const args = ["push", "--dry-run", "--", remote.url, ":refs/heads/beeverforge/probe"];
    await gitAt(remote, this.dir, args).catch((error) => refuseUnreachable(remote, error));
  }

  /** The branch that the remote's HEAD names. */
  async remoteHead(remote: Remote): Promise<string | null> {
    const args = ["ls-remote", "--symref", "--", remote.url, "HEAD"];
    const listing = await gitAt(remote, this.dir, args).catch((error) => refuseUnreachable(remote, error));
    return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? null;
  }

  /** The remote's branches and their tips, as last fetched. */
  async branches(): Promise<Map<string, string>> {
    return new Map((await this.#refs(BRANCHES)).map(({ name, commit }) => [name, commit]));
  }

  async tags(): Promise<Release[]> {
    return (await this.#refs(TAGS)).map(({ name, commit }) => ({ tag: name, commit }));
  }

  /** Only a fetch changes these refs. */
  #listing(): Promise<string> {
    const args = ["for-each-ref", REF_FORMAT, BRANCHES, TAGS];
    return this.#memo.about([], `refs after ${this.#fetches}`, () => git(this.dir, args));
  }

  async #refs(prefix: string): Promise<{ name: string; commit: string }[]> {
    return (await this.#listing())
      .split("\n")
      .filter((line) => line.startsWith(prefix))
      .map((line) => {
        const [ref = "", object = "", peeled] = line.split(" ");
        return { name: ref.slice(prefix.length), commit: peeled || object };
      });
  }

  /** Maps each id, whole or abbreviated, that names a commit here to its whole id. */
  async resolve(ids: string[]): Promise<Map<string, string>> {
    if (ids.every((id) => this.#memo.has(id))) return new Map(ids.map((id) => [id, id]));
    await this.open();
    const objects = await findObjects(
      this.dir,
      ids.map((id) => `${id}^{commit}`),
    );
    // A ref that looks like an abbreviation would resolve too, to some other id.
    const found = new Map(
      ids.flatMap((id, at) => (objects[at]?.id.startsWith(id) ? [[id, objects[at].id] as const] : [])),
    );
    for (const commit of found.values()) this.#memo.saw(commit);
    return found;
  }

  async contains(commit: string, ancestor: string): Promise<boolean> {
    if (commit === ancestor) return true;
    const [[id], base] = await Promise.all([
      idsOf(this.dir, [`${ancestor}^{commit}`]),
      this.mergeBase(commit, ancestor),
    ]);
    return base === id;
  }

  /** Returns null if the two histories have nothing in common. */
  mergeBase(a: string, b: string): Promise<string | null> {
    // One answer does for both orders, and so for whether either contains the other.
    const pair = [a, b].sort();
    return this.#memo.about(pair, "merge base", () => gitOrNull(this.dir, ["merge-base", ...pair]));
  }

  async sameTree(a: string, b: string): Promise<boolean> {
    const [first, second] = await idsOf(this.dir, [`${a}^{tree}`, `${b}^{tree}`]);
    return first === second;
  }

  /** Finds the first-parent commit of a branch that brought `head` in, or null if the branch lacks it. */
  async landingOf(head: string, tip: string): Promise<string | null> {
    if (!(await this.contains(tip, head))) return null;
    const list = async (how: string): Promise<string[]> =>
      (await git(this.dir, ["rev-list", how, "--parents", `${head}..${tip}`])).split("\n").filter(Boolean);
    const [onPath, ownLine] = await Promise.all([list("--ancestry-path"), list("--first-parent")]);
    const descendants = new Set(onPath);
    const [oldest = head, firstParent] = ownLine.findLast((it) => descendants.has(it))?.split(" ") ?? [];
    return firstParent === head ? head : oldest;
  }

  /** Returns null if the commit has no such file. */
  async readFile(commit: string, path: string, maxBytes: number): Promise<Uint8Array | "too_large" | null> {
    const [found] = await findObjects(this.dir, [`${commit}:${path}`]);
    if (found?.type !== "blob") return null;
    return found.bytes > maxBytes ? "too_large" : Buffer.concat(await readObjects(this.dir, [found.id]));
  }

  async tree(commit: string): Promise<TreeEntry[]> {
    const entries = (await listTree(this.dir, commit)).matchAll(/(\w+) (\w+)\t([^\0]+)\0/g);
    return [...entries].map(([, type = "", id = "", path = ""]) => ({ path, type, id }));
  }

  async listFiles(commit: string, folder?: string): Promise<string[]> {
    const paths = (await this.tree(commit)).map(({ path }) => path);
    return folder ? paths.filter((path) => `${path}/`.startsWith(posix.join(folder, "/"))) : paths;
  }
}
