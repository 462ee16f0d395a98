import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../core/contracts/refusal.ts";
import { readText } from "../../sandbox/files.ts";
import { hasArgument } from "../../sandbox/process/descendants.ts";

const STOPPING_MS = 30_000;

/**
 * Waits for an earlier server that is still stopping, and removes the lock of a dead one. Postgres itself would take
 * any process with the lock's id for that server, even a zombie or one that got the id after a power cut.
 */
export async function freeLock(dataDir: string): Promise<void> {
  const file = join(dataDir, "postmaster.pid");
  const lock = readText(file);
  if (lock === null) return;
  const pid = Number.parseInt(lock, 10);
  const deadline = Date.now() + STOPPING_MS;
  while (hasArgument(pid, "postgres")) {
    if (Date.now() > deadline) {
      throw new Refusal(
        "conflict",
        `Another Postgres, process ${pid}, holds the lock of ${dataDir}.`,
        `Stop it. If it serves another folder, delete ${file}.`,
      );
    }
    await sleep(50);
  }
  // This is safe: the new server still refuses to start while a process of the old one uses its shared memory.
  rmSync(file, { force: true });
}
