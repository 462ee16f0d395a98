import type { Db } from "../connect.ts";
import { readArtifact, saveArtifact } from "./artifacts.ts";

/** More would not be read, and an agent can make up names without end. */
const keptHosts = 50;

export async function readBlockedHosts(db: Db, jobId: string): Promise<string[]> {
  return (await readArtifact(db, jobId, "blocked-hosts"))?.toString().split("\n") ?? [];
}

/** A job runs one command at a time, so nothing else adds to its list meanwhile. */
export async function recordBlockedHosts(db: Db, jobId: string, hosts: string[]): Promise<void> {
  if (hosts.length === 0) return;
  const all = [...new Set([...(await readBlockedHosts(db, jobId)), ...hosts])];
  await saveArtifact(db, jobId, "blocked-hosts", Buffer.from(all.slice(-keptHosts).join("\n")));
}
