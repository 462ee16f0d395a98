import { isUtf8 } from "node:buffer";
import { fileTypeFromBuffer } from "file-type";

/** A file's type by its content, whatever it is called. */
export async function mimeOf(data: Uint8Array): Promise<string> {
  const found = await fileTypeFromBuffer(data).catch(() => undefined);
  // Some signatures are ordinary words: a note that begins with "GIF" or "BM" is no image.
  const isText = found?.ext !== "pdf" && isUtf8(data) && !data.includes(0);
  return isText ? "text/plain" : (found?.mime ?? "application/octet-stream");
}
