import { createReadStream } from "node:fs";
import { open, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { limits } from "../core/contracts/limits.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import type { Upload } from "../core/contracts/thread.ts";
import { checkRoom } from "../core/formats/attachments.ts";

/** Refuses by its name a file that cannot be read, or for which no card has room, before anything is sent. */
export async function readUploads(files: string[] = []): Promise<Upload[] | undefined> {
  const uploads: Upload[] = [];
  const sizes: number[] = [];
  for (const file of files) {
    // One byte over the limit is enough to know.
    const data = await buffer(createReadStream(file, { end: limits.attachmentBytes })).catch((error) => {
      throw new Refusal("not_found", `${file} cannot be read: ${explain(error)}`, "Check the path.");
    });
    const name = basename(file);
    checkRoom([{ name, size: data.length }], sizes);
    sizes.push(data.length);
    uploads.push({ name, data: data.toString("base64") });
  }
  return uploads.length > 0 ? uploads : undefined;
}

/** Never overwrites a file, and leaves none if the download is cut short. */
export async function saveDownload(
  file: string,
  data: Uint8Array | AsyncIterable<Uint8Array>,
): Promise<void> {
  const notWritten = (error: unknown): string => `${file} was not written: ${explain(error)}`;
  const handle = await open(file, "wx").catch((error) => {
    throw new Refusal("conflict", notWritten(error), "Name a new file with --output.");
  });
  try {
    await writeFile(handle, data).finally(() => handle.close());
  } catch (error) {
    await rm(file, { force: true });
    throw new Refusal("unavailable", notWritten(error), "Check that the disk has room, and try again.");
  }
}
