import type { DiffFile } from "./files.ts";
import type { Token } from "./tokens.ts";

const PATIENCE_MS = 10_000;
const MOST_ROWS = 20_000;

/**
 * Colours files in a worker, since a grammar's patterns can take very long on text that was made for that.
 * A file that fails or takes too long stays plain.
 */
export class Highlighter {
  readonly #done = new Map<DiffFile, Token[][]>();
  #wanted: DiffFile[] = [];
  #worker: Worker | undefined;
  #deadline: number | undefined;

  constructor(private readonly arrived: () => void) {}

  tokensOf(file: DiffFile): Token[][] | undefined {
    return this.#done.get(file);
  }

  /** Replaces the earlier wish, so that files which were only scrolled past are left out. */
  want(files: DiffFile[]): void {
    this.#wanted = files;
    if (this.#deadline === undefined) this.#next();
  }

  stop(): void {
    clearTimeout(this.#deadline);
    this.#worker?.terminate();
    this.#worker = this.#deadline = undefined;
  }

  #next(): void {
    const file = this.#wanted.find((it) => !this.#done.has(it) && it.rows.length <= MOST_ROWS);
    if (!file) return;
    const finish = (tokens: Token[][]): void => {
      clearTimeout(this.#deadline);
      this.#deadline = undefined;
      this.#done.set(file, tokens);
      this.arrived();
      this.#next();
    };
    const giveUp = (): void => {
      this.stop();
      finish([]);
    };
    this.#worker ??= new Worker(new URL("./tokens.worker.ts", import.meta.url));
    this.#worker.onmessage = ({ data }) => finish(data);
    this.#worker.onerror = giveUp;
    this.#deadline = window.setTimeout(giveUp, PATIENCE_MS);
    this.#worker.postMessage({ name: file.name, rows: file.rows });
  }
}
