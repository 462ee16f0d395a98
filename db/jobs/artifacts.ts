import { and, eq, inArray, isNotNull, like, notInArray, notLike, sql } from "drizzle-orm";
import { chunksOf } from "../../core/ports/box.ts";
import type { Db } from "../connect.ts";
import { readInPieces, wholeData, writeInPieces } from "./pieces.ts";
import { artifactPieces, artifacts } from "./tables.ts";

/**
 * `diff` is the one that last went to the gates, redacted. `work-diff` is that of newer work, after a
 * line with its commit. `tests:…` lists the tests in one gate's report on one commit. `prompt:KEY` is what
 * a pass was told, redacted. It stays as long as the pass's log. `files:KEY` says what became of the files of one run
 * of a gate, and `files-tries:KEY` how often their keeping has begun.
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

/**
 * These are git bundles, which are too large to be read whole. `work:COMMIT` has the job's commits up to that one, and
 * `lfs:COMMIT` the Git LFS objects that the job made for those. `checkpoint:KEY` has what a running pass had changed.
 */
type BundleName = `work:${string}` | `lfs:${string}` | `checkpoint:${number}`;

export const saveArtifact = (
  db: Db,
  jobId: string,
  name: ArtifactName | BundleName,
  data: Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> => writeInPieces(db, jobId, name, chunksOf(data));

const named = (jobId: string, name: ArtifactName | BundleName) =>
  and(eq(artifacts.jobId, jobId), eq(artifacts.name, name));

export async function readArtifact(db: Db, jobId: string, name: ArtifactName): Promise<Buffer | null> {
  const [row] = await db.select({ data: wholeData }).from(artifacts).where(named(jobId, name));
  return row?.data ?? null;
}

/** Null if there is none, or it is empty. */
export async function openBundle(
  db: Db,
  jobId: string,
  name: BundleName,
): Promise<AsyncIterable<Uint8Array> | null> {
  const [row] = await db.select().from(artifacts).where(named(jobId, name));
  return row?.data.length ? readInPieces(db, row) : null;
}

export async function dropArtifact(db: Db, jobId: string, name: ArtifactName): Promise<void> {
  const pieces = db
    .delete(artifactPieces)
    .where(and(eq(artifactPieces.jobId, jobId), eq(artifactPieces.name, name)));
  await db.with(db.$with("dropped").as(pieces)).delete(artifacts).where(named(jobId, name));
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
    .where(and(eq(artifacts.jobId, jobId), sql`not (${isSpare})`, isNotNull(artifacts.upload)));
  // The pieces of a write that was cut short go too.
  const pieces = db
    .delete(artifactPieces)
    .where(and(eq(artifactPieces.jobId, jobId), notInArray(artifactPieces.upload, kept)));
  await db
    .with(db.$with("dropped").as(pieces))
    .delete(artifacts)
    .where(and(eq(artifacts.jobId, jobId), isSpare));
}
