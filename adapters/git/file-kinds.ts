import { fileTypeFromBuffer } from "file-type";
import type { Mirror } from "./mirror.ts";
import { gitStream } from "./run.ts";

/** What a blob's first bytes say that it is. Null if they say nothing. */
export async function kindOfBlob({ dir }: Mirror, id: string): Promise<{ ext: string; mime: string } | null> {
  for await (const start of gitStream(dir, ["cat-file", "blob", id]))
    return (await fileTypeFromBuffer(start)) ?? null;
  return null;
}
