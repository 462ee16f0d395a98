import { and, eq, inArray, isNotNull, like, notInArray, notLike, sql } from "drizzle-orm";
import type { Db } from "../connect.ts";
import type { BundleName } from "./bundles.ts";
import { artifacts, bundlePieces } from "./tables.ts";

/**
 * `diff` is the one that last went to the gates, redacted. `work-diff` is that of newer work, after a
 * line with its commit. `tests:…` lists the tests in one gate's report on one commit. `prompt:KEY` is what
 * a pass was told, redacted. It stays as long as the pass's log. `files:KEY` says what became of the files of one run
 * of a gate, and `files-tries:KEY` how often their keeping has begun. The job's bundles are in the same table, and
 * `bundles.ts` reads and writes those.
 */
export type ArtifactName =
  | `tests:${string}`
  | `prompt:${number}`
  | `files:${number}`
  | `files-tries:${number}`
  | "diff"
  | "work-diff"
  | "inventory"
  | "blocked-hosts";

export async function saveArtifact(
  db: Db,
  jobId: string,
  name: ArtifactName,
  data: Uint8Array,
): Promise<void> {
  await db
    .insert(artifacts)
    .values({ jobId, name, data })
    .onConflictDoUpdate({ target: [artifacts.jobId, artifacts.name], set: { data } });
}

const named = (jobId: string, name: ArtifactName) =>
  and(eq(artifacts.jobId, jobId), eq(artifacts.name, name));

export async function readArtifact(db: Db, jobId: string, name: ArtifactName): Promise<Buffer | null> {
  const [row] = await db.select({ data: artifacts.data }).from(artifacts).where(named(jobId, name));
  return row ? Buffer.from(row.data) : null;
}

export async function dropArtifact(db: Db, jobId: string, name: ArtifactName): Promise<void> {
  await db.delete(artifacts).where(named(jobId, name));
}

/** Those of these jobs that have a diff to show. */
export async function jobsWithDiff(db: Db, jobIds: string[]): Promise<Set<string>> {
  const { jobId, name, data } = artifacts;
  const hasLines = sql`position('diff --git' in substring(${data} for 100)) > 0`;
  const rows = await db
    .select({ jobId })
    .from(artifacts)
    .where(and(inArray(jobId, jobIds), inArray(name, ["diff", "work-diff"]), hasLines));
  return new Set(rows.map((row) => row.jobId));
}

/** The keys of the passes whose prompts are stored. */
export async function promptKeys(db: Db, jobId: string): Promise<Set<number>> {
  const rows = await db
    .select({ name: artifacts.name })
    .from(artifacts)
    .where(and(eq(artifacts.jobId, jobId), like(artifacts.name, "prompt:%")));
  return new Set(rows.map(({ name }) => Number(name.split(":")[1])));
}

/** Prompts, and the lists of the gates' files, stay too. */
export async function keepOnlyArtifacts(
  db: Db,
  jobId: string,
  names: (ArtifactName | BundleName)[],
): Promise<void> {
  const { name } = artifacts;
  const isSpare = and(notInArray(name, names), notLike(name, "prompt:%"), notLike(name, "files:%"));
  const kept = db
    .select({ upload: artifacts.upload })
    .from(artifacts)
    .where(and(eq(artifacts.jobId, jobId), inArray(name, names), isNotNull(artifacts.upload)));
  // The pieces of a write that was cut short go too.
  const pieces = db
    .delete(bundlePieces)
    .where(and(eq(bundlePieces.jobId, jobId), notInArray(bundlePieces.upload, kept)));
  await db
    .with(db.$with("dropped").as(pieces))
    .delete(artifacts)
    .where(and(eq(artifacts.jobId, jobId), isSpare));
}
