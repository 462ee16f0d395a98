import { randomUUID } from "node:crypto";
import { and, eq, ne, type SQL, sql } from "drizzle-orm";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Db } from "../connect.ts";
import { artifactPieces, artifacts } from "./tables.ts";

// To write a value, the driver takes about twenty times its size in memory, and a bundle may have 100 MB. So only the
// start of an artifact is in its row, and the rest is in `artifact_pieces`. The pieces are written first, under a new
// id, and the row then names that id, so a write that is cut short changes nothing. One transaction around it all would
// hold a connection, and a lock on the job, for as long as a slow sandbox takes to send.

export const PIECE_BYTES = 256 * 1024;

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

async function* inPieces(chunks: Chunks): AsyncGenerator<Buffer> {
  let parts: Uint8Array[] = [];
  let filled = 0;
  for await (const chunk of chunks)
    for (let at = 0; at < chunk.length; ) {
      const part = chunk.subarray(at, at + PIECE_BYTES - filled);
      parts.push(part);
      at += part.length;
      filled += part.length;
      if (filled < PIECE_BYTES) continue;
      yield Buffer.concat(parts);
      [parts, filled] = [[], 0];
    }
  if (filled > 0) yield Buffer.concat(parts);
}

const piecesOf = (jobId: string, name: string, more: SQL) =>
  and(eq(artifactPieces.jobId, jobId), eq(artifactPieces.name, name), more);

const changedMeanwhile = (name: string): Refusal =>
  new Refusal("unavailable", `The job's stored ${name} was replaced or removed meanwhile.`, "Try again.");

/** Replaces the artifact of that name, wholly or not at all. */
export async function writeInPieces(db: Db, jobId: string, name: string, chunks: Chunks): Promise<void> {
  const upload = randomUUID();
  let start: Buffer | undefined;
  let pieces = 0;
  for await (const data of inPieces(chunks)) {
    if (start) await db.insert(artifactPieces).values({ jobId, name, upload, position: ++pieces, data });
    else start = data;
  }
  const others = piecesOf(jobId, name, ne(artifactPieces.upload, upload));
  const switchOver = (tx: Db) =>
    tx
      .with(tx.$with("dropped").as(tx.delete(artifactPieces).where(others)))
      .insert(artifacts)
      .values({ jobId, name, data: start ?? new Uint8Array(), upload, pieces })
      .onConflictDoUpdate({
        target: [artifacts.jobId, artifacts.name],
        set: { data: sql`excluded.data`, upload, pieces },
      });
  if (pieces === 0) return void (await switchOver(db));
  await db.transaction(async (tx) => {
    await switchOver(tx);
    // A second writer of this name, such as a worker that has lost its lock, may have finished first and dropped them.
    const own = await tx.$count(artifactPieces, piecesOf(jobId, name, eq(artifactPieces.upload, upload)));
    if (own < pieces) throw changedMeanwhile(name);
  });
}

/** Throws if a piece is gone, and never mixes two artifacts. */
export async function* readInPieces(db: Db, row: typeof artifacts.$inferSelect): AsyncGenerator<Uint8Array> {
  const { jobId, name, upload, pieces } = row;
  yield row.data;
  for (let position = 1; upload && position <= pieces; position++) {
    const [piece] = await db
      .select({ data: artifactPieces.data })
      .from(artifactPieces)
      .where(
        and(piecesOf(jobId, name, eq(artifactPieces.upload, upload)), eq(artifactPieces.position, position)),
      );
    if (!piece) throw changedMeanwhile(name);
    yield piece.data;
  }
}

/** All of an artifact's data, in a query of `artifacts`. */
export const wholeData = sql<Buffer>`artifacts.data || coalesce((
  select string_agg(piece.data, '' order by piece.position) from ${artifactPieces} piece
  where (piece.job_id, piece.name, piece.upload) = (artifacts.job_id, artifacts.name, artifacts.upload)), '')`;
