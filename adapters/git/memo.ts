import { LRUCache } from "lru-cache";
import { identityOf } from "./objects.ts";

/** Answers expire soon, because git removes commits that no ref leads to, such as a job's. */
const KEPT_MS = 60_000;
const KEPT_ANSWERS = 200;

const isWholeId = (id: string): boolean => /^[0-9a-f]{40}$/.test(id);

/** Caches git's answers about one repository. Starting git costs more than most of its answers do. */
export class Memo {
  readonly #answers = new LRUCache<string, { value: Promise<unknown> }>({ max: KEPT_ANSWERS, ttl: KEPT_MS });
  #identity = "";

  constructor(private readonly dir: string) {}

  /** Caches an answer that depends only on these commits. They must be whole ids, since other names can move. */
  about<T>(commits: string[], question: string, ask: () => Promise<T>): Promise<T> {
    if (!commits.every(isWholeId)) return ask();
    const key = [question, ...commits].join(" ");
    const known = this.#current().get(key);
    if (known) return known.value as Promise<T>;
    const value = ask();
    this.#answers.set(key, { value });
    value.catch(() => this.#answers.delete(key));
    return value;
  }

  /** Whether the commit has been seen here. */
  has(commit: string): boolean {
    return this.#current().has(commit);
  }

  saw(commit: string): void {
    this.#current().set(commit, { value: Promise.resolve() });
  }

  /** The cache is emptied if the repository was deleted or recreated. */
  #current(): LRUCache<string, { value: Promise<unknown> }> {
    const identity = identityOf(this.dir);
    if (this.#identity !== identity) this.#answers.clear();
    this.#identity = identity;
    return this.#answers;
  }
}
