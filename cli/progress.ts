import { aside, wantsJson } from "./output.ts";
import { forStream, isTerminal, paint, shortened } from "./style.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const CLEAR = "\r\x1b[K";

interface Progress {
  /** `detail` may change quickly, so only a terminal shows it. */
  doing(what: string, detail?: string): void;
  /** Makes room for other output. */
  clear(): void;
}

/** In a log, a line for each new thing. */
function lines(): Progress {
  let last = "";
  return {
    doing(what) {
      if (what !== last) aside(what);
      last = what;
    },
    clear() {},
  };
}

/**
 * Shows on standard error how far `work` is. A terminal gets one line that moves, and is gone at the end.
 * `first` is for a terminal alone, and with --json there is nothing.
 */
export async function withProgress<T>(first: string, work: (progress: Progress) => Promise<T>): Promise<T> {
  const { stderr } = process;
  if (wantsJson()) return work({ doing() {}, clear() {} });
  if (!isTerminal(stderr)) return work(lines());
  const start = Date.now();
  let shown = first;
  const clear = (): void => void stderr.write(CLEAR);
  const timer = setInterval(() => {
    const ms = Date.now() - start;
    const frame = paint("cyan", FRAMES.charAt((ms / FRAME_MS) % FRAMES.length));
    const line = `${frame} ${paint("dim", `${Math.floor(ms / 1000)}s`)} ${shown}`;
    stderr.write(CLEAR + forStream(stderr, shortened(line, (stderr.columns || 80) - 1)));
  }, FRAME_MS);
  try {
    return await work({
      doing(what, detail = "") {
        shown = `${what}  ${paint("dim", detail)}`;
      },
      clear,
    });
  } finally {
    clearInterval(timer);
    clear();
  }
}
