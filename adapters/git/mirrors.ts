import { mkdir, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { Mirror } from "./mirror.ts";

const ENDING = ".git";

/** A worker's mirrors, by their projects' cache keys. */
export class Mirrors {
  readonly #open = new Map<string, Mirror>();

  constructor(private readonly dir: string) {}

  of(key: string): Mirror {
    const mirror = this.#open.get(key) ?? new Mirror(join(this.dir, key + ENDING));
    this.#open.set(key, mirror);
    return mirror;
  }

  async list(): Promise<string[]> {
    await mkdir(this.dir, { recursive: true });
    return (await readdir(this.dir))
      .filter((name) => name.endsWith(ENDING))
      .map((name) => name.slice(0, -ENDING.length));
  }

  async remove(key: string): Promise<void> {
    await rm(this.of(key).dir, { recursive: true, force: true, maxRetries: 3 });
    this.#open.delete(key);
  }
}
