export interface Routine {
  /** Runs it as soon as it is not running. Any number of pokes meanwhile make one more run. */
  poke(): void;
  close(): Promise<void>;
}

/** Runs `work` now and then at least every `everyMs`. `work` may give the milliseconds until it is next needed. */
export function routine(
  everyMs: number,
  work: () => Promise<unknown>,
  onError: (error: unknown) => void,
): Routine {
  let timer: NodeJS.Timeout | undefined;
  let running: Promise<void> | null = null;
  let poked = false;
  let closed = false;

  async function run(): Promise<void> {
    // Pokes come in bunches, such as those for one notice, and one run does for all of them.
    await null;
    poked = false;
    const sooner = await work().catch(onError);
    running = null;
    if (poked) poke();
    else if (!closed)
      timer = setTimeout(poke, typeof sooner === "number" ? Math.min(sooner, everyMs) : everyMs);
  }

  function poke(): void {
    poked = running !== null;
    if (poked || closed) return;
    clearTimeout(timer);
    running = run();
  }

  poke();
  return {
    poke,
    async close() {
      closed = true;
      clearTimeout(timer);
      await running;
    },
  };
}
