import { randomUUID } from "node:crypto";
import { and, eq, ne } from "drizzle-orm";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Db } from "../connect.ts";
import { artifacts, bundlePieces } from "./tables.ts";

// A bundle may have 100 MB, and the driver holds several copies of any value. So only a bundle's start is in its row of
// `artifacts`, and the rest is in `bundle_pieces`. The pieces are written first, under a new id, and the row then names
// that id, so a write that is cut short changes nothing. One transaction around it all would hold a connection, and a
// lock on the job, for as long as a slow sandbox takes to send.

/**
 * `work:COMMIT` has the job's commits up to that one, and `lfs:COMMIT` the Git LFS objects that the job made for those.
 * `checkpoint:KEY` has what a running pass had changed, and is empty if the pass has undone that.
 */
export type BundleName = `work:${string}` | `lfs:${string}` | `checkpoint:${number}`;

export const PIECE_BYTES = 256 * 1024;

type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

async function* inPieces(chunks: Chunks): AsyncGenerator<Buffer> {
  let piece = Buffer.allocUnsafe(PIECE_BYTES);
  let filled = 0;
  for await (const chunk of chunks)
    for (let at = 0; at < chunk.length; ) {
      const part = chunk.subarray(at, at + PIECE_BYTES - filled);
      piece.set(part, filled);
      at += part.length;
      filled += part.length;
      if (filled < PIECE_BYTES) continue;
      yield piece;
      [piece, filled] = [Buffer.allocUnsafe(PIECE_BYTES), 0];
    }
  if (filled > 0) yield piece.subarray(0, filled);
}

const piecesOf = (jobId: string, name: BundleName) =>
  and(eq(bundlePieces.jobId, jobId), eq(bundlePieces.name, name));

const changedMeanwhile = (name: BundleName): Refusal =>
  new Refusal("unavailable", `The stored bundle ${name} was replaced or removed meanwhile.`, "Try again.");

/** Replaces the bundle of that name, wholly or not at all. */
export async function saveBundle(db: Db, jobId: string, name: BundleName, chunks: Chunks): Promise<void> {
  const upload = randomUUID();
  let start: Buffer | undefined;
  let pieces = 0;
  for await (const data of inPieces(chunks)) {
    if (start) await db.insert(bundlePieces).values({ jobId, name, upload, position: ++pieces, data });
    else start = data;
  }
  const row = { data: start ?? new Uint8Array(), upload, pieces };
  const others = and(piecesOf(jobId, name), ne(bundlePieces.upload, upload));
  const switchOver = (tx: Db) =>
    tx
      .with(tx.$with("dropped").as(tx.delete(bundlePieces).where(others)))
      .insert(artifacts)
      .values({ jobId, name, ...row })
      .onConflictDoUpdate({ target: [artifacts.jobId, artifacts.name], set: row });
  if (pieces === 0) return void (await switchOver(db));
  await db.transaction(async (tx) => {
    await switchOver(tx);
    // A second writer of this name, such as a worker that has lost its lock, may have finished first and dropped them.
    const own = await tx.$count(bundlePieces, and(piecesOf(jobId, name), eq(bundlePieces.upload, upload)));
    if (own < pieces) throw changedMeanwhile(name);
  });
}

/** Null if there is none, or it is empty. Reading throws if a piece is gone, and never mixes two bundles. */
export async function openBundle(
  db: Db,
  jobId: string,
  name: BundleName,
): Promise<AsyncIterable<Uint8Array> | null> {
  const [row] = await db
    .select()
    .from(artifacts)
    .where(and(eq(artifacts.jobId, jobId), eq(artifacts.name, name)));
  if (!row?.data.length) return null;
  const { data, upload, pieces } = row;
  async function* read(): AsyncGenerator<Uint8Array> {
    yield data;
    for (let position = 1; upload && position <= pieces; position++) {
      const [piece] = await db
        .select({ data: bundlePieces.data })
        .from(bundlePieces)
        .where(
          and(piecesOf(jobId, name), eq(bundlePieces.upload, upload), eq(bundlePieces.position, position)),
        );
      if (!piece) throw changedMeanwhile(name);
      yield piece.data;
    }
  }
  return read();
}
