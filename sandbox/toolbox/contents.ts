import { mkdirSync, readdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** What a tool's folder holds. */
export interface Contents {
  /** Maps each path in the tool's folder to a file or folder on this machine. */
  parts: Record<string, string>;
  /** Maps each script's name to its text. */
  scripts: Record<string, string>;
}

interface PartFile {
  name: string;
  source: string;
  size: number;
  mtimeMs: number;
}

export function filesOf({ parts }: Contents): PartFile[] {
  const under = (name: string, source: string): PartFile[] => {
    const stats = statSync(source);
    if (!stats.isDirectory()) return [{ name, source, size: stats.size, mtimeMs: stats.mtimeMs }];
    return readdirSync(source).flatMap((entry) => under(`${name}/${entry}`, join(source, entry)));
  };
  return Object.entries(parts).flatMap(([name, source]) => under(name, source));
}

/** Puts a tool into a folder of this machine, without copying it. */
export function linkInto(folder: string, { parts, scripts }: Contents): void {
  for (const [name, source] of Object.entries(parts)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    symlinkSync(source, join(folder, name));
  }
  for (const [name, text] of Object.entries(scripts))
    writeFileSync(join(folder, name), text, { mode: 0o755 });
}
