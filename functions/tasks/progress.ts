import type { Check } from "../../core/contracts/projects/check.ts";
import type { Db } from "../../db/connect.ts";
import { noteProgress } from "../../db/work/tasks.ts";

const EVERY_MS = 250;
const SHOWN_LINES = 8;
const LINE_UNITS = 240;

/** Gathers a task's checks, and lets whoever waits for it see them come. */
export interface Reporter {
  checks: Check[];
  doing(what: string): void;
  printed(line: string): void;
  close(): void;
}

export function reporter(db: Db, task: number): Reporter {
  const checks: Check[] = [];
  let [doing, lines] = ["", [] as string[]];
  let timer: NodeJS.Timeout | undefined;

  function changed(): void {
    timer ??= setTimeout(() => {
      timer = undefined;
      // The clock keeps growing where another worker takes the task over. A lost report costs nothing.
      noteProgress(db, task, { version: Date.now(), doing, output: lines.join("\n"), checks }).catch(
        () => {},
      );
    }, EVERY_MS);
  }

  return {
    checks,
    doing(what) {
      [doing, lines] = [what, []];
      changed();
    },
    printed(line) {
      if (line.trim() === "") return;
      lines = [...lines, line.slice(0, LINE_UNITS)].slice(-SHOWN_LINES);
      changed();
    },
    close: () => clearTimeout(timer),
  };
}
