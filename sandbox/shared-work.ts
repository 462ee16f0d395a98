import type { Progress } from "./kind.ts";

interface Work<T> {
  result: Promise<T>;
  waiters: Set<Progress>;
  /** The latest output is replayed to boxes that join late. */
  recent: (string | Uint8Array)[];
  abandon: AbortController;
}

const recentChunks = 200;

/** Lets boxes that need the same slow thing share one attempt, which is aborted when the last one leaves. */
export class SharedWork<T> {
  private readonly running = new Map<string, Work<T>>();

  async join(key: string, progress: Progress, task: (progress: Progress) => Promise<T>): Promise<T> {
    progress.signal.throwIfAborted();
    const work = this.running.get(key) ?? this.begin(key, task);
    for (const data of work.recent) progress.log(data);
    work.waiters.add(progress);
    let leave = (): void => {};
    try {
      return await new Promise<T>((resolve, reject) => {
        leave = () => reject(progress.signal.reason);
        progress.signal.addEventListener("abort", leave);
        work.result.then(resolve, reject);
      });
    } finally {
      progress.signal.removeEventListener("abort", leave);
      work.waiters.delete(progress);
      if (work.waiters.size === 0) {
        this.running.delete(key);
        work.abandon.abort();
      }
    }
  }

  private begin(key: string, task: (progress: Progress) => Promise<T>): Work<T> {
    const waiters = new Set<Progress>();
    const recent: Work<T>["recent"] = [];
    const abandon = new AbortController();
    const log: Progress["log"] = (data) => {
      if (recent.push(data) > recentChunks) recent.shift();
      for (const waiter of waiters) waiter.log(data);
    };
    const work = { result: task({ log, signal: abandon.signal }), waiters, recent, abandon };
    this.running.set(key, work);
    return work;
  }
}
