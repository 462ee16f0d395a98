import { posix } from "node:path";
import { short } from "../../../core/contracts/card.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { maskAddress } from "../../../core/formats/address-secrets.ts";
import { folderIn } from "../../../core/formats/linked-address.ts";
import { shownPath } from "../../../core/formats/work-notes.ts";
import type { Remote } from "../../../core/ports/forge.ts";
import type { Mirror } from "../mirror.ts";
import { isDenied } from "../remote.ts";
import { type LfsFile, usesLfs, wantedFiles } from "./lfs-objects.ts";
import { fetchObjects } from "./lfs-transfer.ts";
import { linkedRemote, type Repository, settingsIn } from "./links.ts";
import {
  counterpartOf,
  fetchCommit,
  fetchSubmodule,
  hasFetched,
  type Submodule,
  submodulesOf,
} from "./submodules.ts";

const MOST_DEPTH = 10;
const MOST_NAMED = 5;

/** The repository or a submodule, as a box gets it. Paths are from the top of the workspace. */
export interface Checkout extends Repository {
  commit: string;
  path: string;
  gitDir: string;
  /** Null for the repository itself. */
  submodule: { name: string; parent: string } | null;
  lfs: LfsFile[];
}

type Place = Omit<Checkout, "lfs">;

/**
 * Brings a commit's submodules and Git LFS objects into the mirror. What the base lacks is refused. What only a job's
 * change asks for and cannot have is noted, and left out.
 */
export class Gathering {
  readonly checkouts: Checkout[] = [];
  readonly notes: string[] = [];
  readonly #fetched = new Map<string, string | null>();

  /** With `fresh`, each submodule's remote is asked even if the mirror has the commit. */
  private constructor(
    private readonly mirror: Mirror,
    private readonly project: Remote,
    private readonly isBase: boolean,
    private readonly fresh: boolean,
  ) {}

  static async of(
    mirror: Mirror,
    remote: Remote,
    base: string,
    commit: string,
    fresh = false,
  ): Promise<Gathering> {
    const gathering = new Gathering(mirror, remote, commit === base, fresh);
    await gathering.#visit({ remote, trusted: base, commit, path: ".", gitDir: ".git", submodule: null }, 0);
    return gathering;
  }

  #lacks(refusal: Refusal): void {
    if (this.isBase || refusal.code === "unavailable") throw refusal;
    this.notes.push(`${refusal.message.split("\n")[0]} The box goes without it.`);
  }

  async #visit(place: Place, depth: number): Promise<void> {
    this.checkouts.push({ ...place, lfs: await this.#lfsFiles(place) });
    const onBase = await submodulesOf(this.mirror, place.trusted);
    for (const submodule of await submodulesOf(this.mirror, place.commit)) {
      if (submodule.skipped) continue;
      const path = posix.join(place.path, submodule.path);
      const trusted = counterpartOf(submodule, onBase);
      const named = `The submodule ${shownPath(path)}`;
      if (!trusted) {
        this.notes.push(`${named} is empty, since only addresses that the base branch has are fetched.`);
        continue;
      }
      if (trusted.address !== submodule.address)
        this.notes.push(`${named} comes from the address that the base branch has for it.`);
      const remote = await this.#reach(place, named, trusted, submodule.commit, depth);
      if (remote instanceof Refusal) {
        this.#lacks(remote);
        continue;
      }
      const gitDir = `${place.gitDir}/modules/${submodule.name}`;
      const within = { name: submodule.name, parent: place.path };
      await this.#visit(
        { remote, trusted: trusted.commit, commit: submodule.commit, path, gitDir, submodule: within },
        depth + 1,
      );
    }
  }

  async #reach(
    parent: Place,
    named: string,
    trusted: Submodule,
    commit: string,
    depth: number,
  ): Promise<Remote | Refusal> {
    const { mirror } = this;
    const correct =
      "correct .gitmodules on the base branch. To do without the submodule, set update = none there.";
    if (depth >= MOST_DEPTH)
      return new Refusal(
        "conflict",
        `${named} is nested over ${MOST_DEPTH} deep.`,
        `Flatten them, or ${correct}`,
      );
    const remote = await linkedRemote(this.project, parent.remote, trusted.address);
    if (!remote)
      return new Refusal(
        "forbidden",
        `${named} has the address "${shownPath(maskAddress(trusted.address))}", which is not followed.`,
        `It needs an HTTP, SSH or relative one, so ${correct}`,
      );
    const url = maskAddress(remote.url);
    for (const wanted of new Set([trusted.commit, commit])) {
      if (!this.fresh && (await hasFetched(mirror, remote, wanted))) continue;
      if (!this.#fetched.has(remote.url)) this.#fetched.set(remote.url, await fetchSubmodule(mirror, remote));
      const said = this.#fetched.get(remote.url);
      if (said) {
        const access = remote.access
          ? "Let the project's token read that repository"
          : "Check that the worker's user can fetch it, with an SSH key or a credential helper if it is private";
        const code = remote.access && !isDenied(said) ? "unavailable" : "not_found";
        return new Refusal(
          code,
          `${named} could not be fetched from ${url}.\nGit says: ${said}`,
          `${access}, or ${correct}`,
        );
      }
      if (await hasFetched(mirror, remote, wanted)) continue;
      // Git does not ask the remote for a commit that the mirror has from elsewhere.
      const mayAsk = wanted === trusted.commit || !(await mirror.resolve([wanted])).has(wanted);
      if (mayAsk && (await fetchCommit(mirror, remote, wanted))) continue;
      return new Refusal(
        "not_found",
        `${named} is at commit ${short(wanted)}, which ${url} does not have.`,
        "Push that commit there, or move the submodule to one that is there.",
      );
    }
    return remote;
  }

  async #lfsFiles(place: Place): Promise<LfsFile[]> {
    const { mirror } = this;
    if (!(await usesLfs(mirror, place.commit))) return [];
    const wanted = await wantedFiles(
      mirror,
      place.commit,
      await settingsIn(mirror, place.trusted, ".lfsconfig"),
    );
    const { missing, said } = await fetchObjects(mirror, this.project, place, wanted);
    if (missing.length === 0) return wanted;
    const paths = missing.slice(0, MOST_NAMED).map(({ path }) => shownPath(posix.join(place.path, path)));
    const more = missing.length > MOST_NAMED ? ` and ${missing.length - MOST_NAMED} more files` : "";
    const upload = "Upload it from a clone that has it, with: git lfs push --all origin";
    const remedy = /auth|credential|denied|forbidden/i.test(said ?? "")
      ? "Give the factory the right to read from that Git LFS server."
      : `${upload}${folderIn(place.remote.url) ? "\nIf that folder is itself a clone, run this there: git lfs fetch" : ""}`;
    this.#lacks(
      new Refusal(
        "not_found",
        `The Git LFS object of ${paths.join(", ")}${more} could not be fetched from ${maskAddress(place.remote.url)}.${said ? `\nGit LFS says: ${said}` : ""}`,
        `${remedy}\nTo do without the file, name it under lfs.fetchexclude in .lfsconfig.`,
      ),
    );
    const lacking = new Set(missing);
    return wanted.filter((file) => !lacking.has(file));
  }
}
