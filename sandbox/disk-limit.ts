import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../core/contracts/limits.ts";
import { defaultProjectSettings } from "../core/contracts/projects/project.ts";
import type { Workspace } from "./git/work/view.ts";
import { hostShell } from "./host-shell.ts";
import type { BoxKind, BoxRecord } from "./kind.ts";

const MB = 1024 * 1024;
/** A box is measured again by the time that a disk of this speed could have filled it. */
const fastMbPerMs = 1;
const [soonestMs, latestMs] = [500, 30_000];
/** Measuring reads every folder, so the pause after it is this many times as long as it took. */
const restFactor = 3;

/** Watches how much one box has written. The schedule of measurements carries over from one command to the next. */
export class DiskLimit {
  readonly mb: number;
  private dueAt: number;

  constructor(
    private readonly kind: BoxKind,
    private readonly box: BoxRecord,
    /** False for a recovered box, which may have written any amount while the sandbox was down. */
    isNew: boolean,
  ) {
    this.mb = box.spec.limits.diskMb ?? defaultProjectSettings.diskMb;
    this.dueAt = isNew ? this.nextLook(0, 0) : 0;
  }

  /** Calls `exceeded` if the box is found over its limit before `work` has settled. */
  async during<T>(
    work: () => Promise<T>,
    exceeded: () => void,
    report: (error: unknown) => void,
  ): Promise<T> {
    const over = new AbortController();
    const watching = (async () => {
      for (;;) {
        await sleep(Math.max(0, this.dueAt - Date.now()), null, { signal: over.signal });
        const began = Date.now();
        const usedMb = await this.measure().then(
          (bytes) => bytes / MB,
          (error: unknown) => void (over.signal.aborted || report(error)),
        );
        if (usedMb !== undefined && usedMb > this.mb) return over.signal.aborted || exceeded();
        this.dueAt = this.nextLook(usedMb ?? 0, Date.now() - began);
      }
    })().catch(() => {});
    try {
      return await work();
    } finally {
      over.abort();
      // A measurement may be running in a container of its own, which must not outlast the box.
      await watching;
    }
  }

  private async measure(): Promise<number> {
    const output = await bytesIn(join(this.box.folder, "commands"));
    const left = this.mb * MB - output;
    return left < 0 ? output : output + (await this.kind.diskUse(this.box, left));
  }

  private nextLook(usedMb: number, tookMs: number): number {
    const safeMs = Math.min((this.mb - usedMb) / fastMbPerMs, latestMs);
    return Date.now() + Math.max(soonestMs, safeMs, tookMs * restFactor);
  }
}

/** Shell: `folders PATH…` prints the kilobytes in each. A file that vanishes meanwhile is no failure. */
export const foldersFunction = `folders() { du -sk -- "$@" 2>/dev/null | cut -f1; }`;

/** Adds up a script's lines of kilobytes, and returns bytes. */
export const sumKilobytes = (output: Buffer): number =>
  (output.toString().match(/^\d+$/gm) ?? []).reduce((sum, line) => sum + Number(line) * 1024, 0);

/** The bytes in folders of the sandbox's machine. */
export const bytesIn = async (...folders: string[]): Promise<number> =>
  sumKilobytes((await hostShell(`${foldersFunction}; folders "$@"`, folders)).stdout);

const removeScript = `
PATH=$PATH:/usr/bin:/bin; cd "$1" || exit
du -ak . 2>/dev/null | while read -r size path; do
  [ "$size" -gt "$3" ] && [ "\${path#./.git/}" = "$path" ] && [ -f "$path" ] || continue
  [ "$2" -nt "$path" ] || { rm -f "$path" && printf 'Removed to make room: %s (%s MB)\\n' "\${path#./}" $((size / 1024)); }
done`;

/**
 * Removes what a runaway command wrote from the workspace, so that the rest of its work can be kept: the very large
 * files that are newer than `launchFile`. Returns a line for each.
 */
export async function removeRunawayFiles(
  { shell, tree }: Workspace,
  launchFile: string,
  limitMb: number,
): Promise<string> {
  const kilobytes = Math.floor(Math.min(limits.workBytes, (limitMb * MB) / 4) / 1024);
  return (await shell(removeScript, [tree, launchFile, String(kilobytes)])).stdout.toString();
}
