import { appendFileSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import type { z } from "zod";
import { hostShell } from "./host-shell.ts";
import type { Progress } from "./kind.ts";
import { succeed } from "./shell.ts";

// Records are small and are read and written synchronously, so that no request comes between a read and the write that
// depends on it.

export function writeRecord(path: string, value: unknown): void {
  writeFileSync(`${path}.new`, JSON.stringify(value));
  renameSync(`${path}.new`, path);
}

export function readRecord<T>(path: string, schema: z.ZodType<T>): T | null {
  const text = readText(path);
  // A power cut can leave a renamed file empty.
  return text ? schema.parse(JSON.parse(text)) : null;
}

export function readText(path: string): string | null {
  return unlessMissing(() => readFileSync(path, "utf8"));
}

export function listFolder(path: string): string[] {
  return unlessMissing(() => readdirSync(path)) ?? [];
}

export function unlessMissing<T>(read: () => T): T | null {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw error;
  }
}

/** Also removes read-only folders, such as those of Go's module cache. */
export async function removeFolder(path: string): Promise<void> {
  const script = 'rm -rf "$1" 2>/dev/null || { chmod -R u+rwx "$1"; rm -rf "$1"; }';
  succeed(await hostShell(script, [path]), `remove ${path}`);
}

export function progressTo(logFile: string, signal: AbortSignal): Progress {
  return { log: (data) => appendFileSync(logFile, data), signal };
}
