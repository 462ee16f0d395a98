import { spawn } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { Queue } from "../../core/queue.ts";
import { ByteReader } from "../byte-reader.ts";
import { failureOf, gitCommand } from "./run.ts";
import { keepAlive } from "./running.ts";

const IDLE_MS = 10_000;
/** Git keeps what it has read in memory, and the packs that were replaced open. So even a busy process is renewed. */
const OLDEST_MS = 60_000;

export interface ObjectInfo {
  id: string;
  type: string;
  bytes: number;
}

export interface GitObject extends ObjectInfo {
  content: Buffer;
}

/** Differs once a repository has been deleted, or made anew. */
export function identityOf(dir: string): string {
  const { ino, birthtimeMs } = statSync(join(dir, "objects"), { throwIfNoEntry: false }) ?? {};
  return `${ino} ${birthtimeMs}`;
}

const readers = new Map<string, Reader>();

/** A `git cat-file` that stays up, and answers one list of names after the other. It ends with its standard input. */
class Reader {
  readonly #child;
  readonly #output: ByteReader;
  readonly #ended: Promise<number | null | Error>;
  readonly #identity: string;
  readonly #startedAt = Date.now();
  readonly #idle = setTimeout(() => this.#asking === 0 && this.close(), IDLE_MS).unref();
  readonly #questions = new Queue();
  #asking = 0;
  #words = "";
  /** A question has ended the process, so those after it need a new one. */
  #isBroken = false;

  constructor(private readonly dir: string) {
    this.#identity = identityOf(dir);
    const { program, args, env } = gitCommand(dir, ["cat-file", "--batch-command", "--follow-symlinks"]);
    const child = spawn(program, args, { env });
    this.#ended = new Promise((resolve) => child.on("error", resolve).on("close", resolve));
    child.on("exit", () => this.close());
    child.stdin.on("error", () => {});
    child.stderr.on("data", (data) => (this.#words = (this.#words + data).slice(-2000)));
    this.#output = new ByteReader(child.stdout[Symbol.asyncIterator]());
    this.#child = child;
  }

  get isCurrent(): boolean {
    return Date.now() - this.#startedAt < OLDEST_MS && this.#identity === identityOf(this.dir);
  }

  /** What has been asked is still answered. */
  close(): void {
    clearTimeout(this.#idle);
    if (readers.get(this.dir) === this) readers.delete(this.dir);
    this.#questions.add(async () => this.#child.stdin.end());
  }

  async ask(command: "info" | "contents", names: string[]): Promise<(GitObject | null)[]> {
    this.#asking++;
    keepAlive(this.#child, true);
    try {
      return await this.#questions.add(() =>
        this.#isBroken ? ask(this.dir, command, names) : this.#answers(command, names),
      );
    } finally {
      if (--this.#asking === 0) keepAlive(this.#child, false);
      this.#idle.refresh();
    }
  }

  async #answers(command: "info" | "contents", names: string[]): Promise<(GitObject | null)[]> {
    // A name has to stay one line, or all later answers would go to the wrong questions.
    const isAskable = (name: string): boolean => /^[^\n\r\0]+$/.test(name);
    this.#words = "";
    this.#child.stdin.write(names.map((name) => (isAskable(name) ? `${command} ${name}\n` : "")).join(""));
    const answers = [];
    for (const name of names) answers.push(isAskable(name) ? await this.#answer(command) : null);
    return answers;
  }

  async #answer(command: "info" | "contents"): Promise<GitObject | null> {
    const header = (await this.#output.record(Infinity, "\n")) ?? (await this.#fail());
    const [, id, type = "", size] = /^([0-9a-f]{40}) (\w+) (\d+)$/.exec(header) ?? [];
    // For a link that leads nowhere in the commit, git also prints where it leads.
    const [, ofLink] = /^(?:symlink|dangling|loop|notdir) (\d+)$/.exec(header) ?? [];
    const follows = command === "contents" ? (size ?? ofLink) : ofLink;
    const rest = follows ? ((await this.#output.take(Number(follows) + 1)) ?? (await this.#fail())) : null;
    return id ? { id, type, bytes: Number(size), content: rest?.subarray(0, -1) ?? Buffer.alloc(0) } : null;
  }

  async #fail(): Promise<never> {
    this.#isBroken = true;
    this.close();
    throw failureOf(await this.#ended, this.#words);
  }
}

async function ask(
  dir: string,
  command: "info" | "contents",
  names: string[],
): Promise<(GitObject | null)[]> {
  if (names.length === 0) return [];
  if (readers.get(dir)?.isCurrent === false) readers.get(dir)?.close();
  const reader = readers.get(dir) ?? new Reader(dir);
  readers.set(dir, reader);
  return reader.ask(command, names);
}

/**
 * What each name stands for in a bare repository, or null. A path follows symbolic links within its commit.
 *
 * @example
 * const [tree, readme] = await findObjects(dir, [`${commit}^{tree}`, `${commit}:README.md`]);
 */
export const findObjects = (dir: string, names: string[]): Promise<(ObjectInfo | null)[]> =>
  ask(dir, "info", names);

async function required(dir: string, command: "info" | "contents", names: string[]): Promise<GitObject[]> {
  return (await ask(dir, command, names)).map((object, index) => {
    if (!object) throw failureOf(128, `The repository lacks the object ${names[index]}.`);
    return object;
  });
}

/** The ids of objects that have to be there. */
export const idsOf = async (dir: string, names: string[]): Promise<string[]> =>
  (await required(dir, "info", names)).map(({ id }) => id);

/** The contents of objects that have to be there. Each is held in memory whole. */
export const readObjects = async (dir: string, names: string[]): Promise<Buffer[]> =>
  (await required(dir, "contents", names)).map(({ content }) => content);
