import { randomUUID } from "node:crypto";
import { closeSync, createReadStream, openSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";

/**
 * Keeps what `produce` writes in a file, and gives a stream of it, or null if it is over `limit`. The file has no name,
 * so its room is free again once the stream is closed or the sandbox has died.
 */
export async function spool(
  folder: string,
  limit: number,
  produce: (write: (chunk: Buffer) => void) => Promise<unknown>,
): Promise<Readable | null> {
  const path = join(folder, `spool.${randomUUID()}`);
  const fd = openSync(path, "wx+", 0o600);
  let stream: Readable | null = null;
  let size = 0;
  let isOpen = true;
  let failure: unknown;
  try {
    unlinkSync(path);
    // Each chunk is written before the next is read, which is all the back-pressure needed.
    await produce((chunk) => {
      size += chunk.length;
      try {
        if (isOpen && !failure && size <= limit) writeFileSync(fd, chunk);
      } catch (error) {
        failure = error;
      }
    });
    if (failure) throw failure;
    if (size <= limit) stream = createReadStream(path, { fd, start: 0 });
    return stream;
  } finally {
    isOpen = false;
    if (!stream) closeSync(fd);
  }
}
