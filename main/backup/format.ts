import type { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { z } from "zod";
import { explain, Refusal } from "../../core/contracts/refusal.ts";

// A backup is gzipped JSON lines: a header, the pieces of db/dump.ts, and an end mark.

export const FORMAT = 1;

export const headerSchema = z.object({
  beeverforgeBackup: z.int(),
  at: z.string(),
  /** The time of the database's last migration. */
  migration: z.int(),
  encryptionKey: z.string(),
  sealPublicKey: z.string(),
});
export type Header = z.infer<typeof headerSchema>;

const name = z.string().regex(/^[a-z_]+$/);

export const lineSchema = z.union([
  z.object({ table: name, rows: z.array(z.string()) }),
  z.object({ sequence: name, value: z.string().regex(/^\d+$/) }),
  z.object({ end: z.literal(true) }),
]);

export const damaged = (cause: string): Refusal =>
  new Refusal(
    "invalid",
    `That is not a whole backup, so nothing was restored: ${cause}`,
    "Give a file that beeverforge backup wrote.",
  );

export async function* linesOf(file: Readable): AsyncGenerator<unknown, undefined> {
  const text = createGunzip();
  file.on("error", (error) => text.destroy(error)).pipe(text);
  let partial: Buffer[] = [];
  try {
    for await (const chunk of text as AsyncIterable<Buffer>) {
      let from = 0;
      for (let to = chunk.indexOf(10); to >= 0; from = to + 1, to = chunk.indexOf(10, from)) {
        yield JSON.parse(Buffer.concat([...partial, chunk.subarray(from, to)]).toString());
        partial = [];
      }
      partial.push(chunk.subarray(from));
    }
  } catch (error) {
    throw damaged(
      error instanceof SyntaxError ? "it holds something other than JSON." : `${explain(error)}.`,
    );
  }
}

export type Contents = Record<"projects" | "cards" | "jobs", number>;

export function counter(): { contents: Contents; count(piece: object): void } {
  const contents = { projects: 0, cards: 0, jobs: 0 };
  return {
    contents,
    count(piece) {
      const { table, rows } = piece as { table?: string; rows: unknown[] };
      if (table && table in contents) contents[table as keyof Contents] += rows.length;
    },
  };
}
