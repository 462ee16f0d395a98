import { folderOf, resolvePath } from "../formats/rule-imports.ts";

/** A file, link or submodule of a commit, as `git ls-tree` lists it. */
export interface Entry {
  path: string;
  mode: string;
  id: string;
  bytes: number;
}

export type ReadBlobs = (ids: string[]) => Promise<string[]>;

export const UNREAD = "\0";
const LINK = "120000";
/** No script or setting is this large. The text of such a file is given as `UNREAD` and its id. */
const MOST_BYTES = 2 * 1024 * 1024;
/** A change may have 100 MB of code, so its files are read this much at a time. */
const BATCH_BYTES = 512 * 1024;
/** Links may lead in circles, or multiply a folder many times. */
const MOST_LINKS_IN_A_ROW = 40;
const MOST_LINKED_FILES = 100_000;

function throughLinks(own: Map<string, Entry>, links: [path: string, target: string][]): Map<string, Entry> {
  const files = new Map(own);
  for (let round = 0, grown = true; grown && round < MOST_LINKS_IN_A_ROW; round++) {
    grown = false;
    const before = [...files];
    const add = (path: string, entry: Entry): void => {
      const known = files.get(path);
      if (known ? known.mode !== LINK || entry.mode === LINK : files.size - own.size >= MOST_LINKED_FILES)
        return;
      files.set(path, entry);
      grown = true;
    };
    for (const [path, target] of links) {
      const file = files.get(target);
      const prefix = target && `${target}/`;
      if (file) add(path, file);
      // A link to a folder that holds it is followed once.
      if ((file && file.mode !== LINK) || (round > 0 && path.startsWith(prefix))) continue;
      for (const [name, entry] of before)
        if (name.startsWith(prefix)) add(`${path}/${name.slice(prefix.length)}`, entry);
    }
  }
  return files;
}

/** A commit's files, as a program in a checkout of it finds them. */
export class Snapshot {
  private constructor(
    /** The entries as git stores them, without following links. */
    readonly entries: Map<string, Entry>,
    /** Each file under every name that leads to it. An entry's own `path` is where git stores it. */
    readonly files: Map<string, Entry>,
    private readonly read: ReadBlobs,
  ) {}

  static async of(entries: Entry[], read: ReadBlobs): Promise<Snapshot> {
    const own = new Map(entries.map((entry) => [entry.path, entry]));
    const links = entries.filter(({ mode }) => mode === LINK);
    const written = await read(links.map(({ id }) => id));
    const targets = links.flatMap(({ path }, index): [string, string][] => {
      const target = resolvePath(folderOf(path), written[index] ?? "");
      return target === null ? [] : [[path, target]];
    });
    return new Snapshot(own, throughLinks(own, targets), read);
  }

  /** Returns "" for a missing file. */
  async text(path: string): Promise<string> {
    return (await this.texts([path]))[0] ?? "";
  }

  async texts(paths: string[]): Promise<string[]> {
    const entries = paths.map((path) => this.files.get(path));
    const ids = entries.flatMap((entry) => (entry && isReadable(entry) ? entry.id : []));
    const texts = await this.read(ids);
    let next = 0;
    return entries.map((entry) => {
      if (!entry) return "";
      return isReadable(entry) ? (texts[next++] ?? "").replace(/^\uFEFF|\r(?=\n)/g, "") : UNREAD + entry.id;
    });
  }

  /** Gives each path with its text. Unlike `texts`, it takes any number of files. */
  async *each(paths: string[]): AsyncGenerator<[path: string, text: string]> {
    for (let next = 0; next < paths.length; ) {
      const batch: string[] = [];
      for (let bytes = 0; next < paths.length && bytes < BATCH_BYTES; next++) {
        const path = paths[next] ?? "";
        const entry = this.files.get(path);
        bytes += entry && isReadable(entry) ? entry.bytes : 0;
        batch.push(path);
      }
      for (const [at, text] of (await this.texts(batch)).entries()) yield [batch[at] ?? "", text];
    }
  }

  /** Lists the paths whose text fits. */
  async where(paths: string[], fits: (path: string, text: string) => boolean): Promise<string[]> {
    const found: string[] = [];
    for await (const [path, text] of this.each(paths)) if (fits(path, text)) found.push(path);
    return found;
  }

  paths(fits: (path: string) => boolean): string[] {
    return [...this.files.keys()].filter(fits);
  }

  /** Lists the names under which the two snapshots differ. */
  differences(other: Snapshot): string[] {
    const differ = (a?: Entry, b?: Entry): boolean => a?.id !== b?.id || a?.mode !== b?.mode;
    return [...new Set([...this.files.keys(), ...other.files.keys()])]
      .filter((path) => differ(this.files.get(path), other.files.get(path)))
      .sort();
  }
}

const isReadable = ({ mode, bytes }: Entry): boolean => mode !== "160000" && bytes <= MOST_BYTES;

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
