import type { ByteReader } from "../../adapters/byte-reader.ts";
import type { Choice } from "../../core/policy/artifacts/choice.ts";
import { type Listed, readStatus } from "../../core/policy/artifacts/listing.ts";
import { signs } from "./scripts.ts";

// Reads what the scripts print. It stops at the first thing that they would not print, and at its own limits.

const RECORD_BYTES = 1024 * 1024;

/** Shows each listed file to `choice`. Gives why the list is not whole, or null. */
export async function readListing(
  reader: ByteReader,
  choice: Choice,
  mostBytes: number,
): Promise<string | null> {
  const first = await reader.record(RECORD_BYTES);
  if (first === null) return "The box gave no list of its files.";
  const start = first.startsWith("S") ? readStatus(first.slice(1).trimEnd())?.changed : undefined;
  if (!start)
    return "Its files cannot be told from older ones. The image has to have stat and touch, and the gate has to leave .git in place.";
  for (let bytes = 0; bytes <= mostBytes; ) {
    const record = await reader.record(RECORD_BYTES);
    if (record === null) break;
    bytes += record.length + 1;
    const [type, text] = [record[0], record.slice(1)];
    if (type === "E") return null;
    if (type === "N" || type === "U") choice.refuse(text.slice(2), type === "N" ? "name" : "unread");
    else if (type !== "F") break;
    else
      for (const file of text.split("\n").flatMap((line) => readStatus(line) ?? []))
        choice.consider(file, start);
  }
  return "The list of its files is too long, or broke off. Name fewer files in artifacts.";
}

/** Gives each file's content in turn, or null for one that the box did not send. */
export async function* readFiles(
  reader: ByteReader,
  files: Listed[],
): AsyncGenerator<[Listed, Buffer | null]> {
  const text = async (length: number): Promise<string | undefined> => (await reader.take(length))?.toString();
  let isInStep = true;
  for (const file of files) {
    const sign: string | undefined = isInStep ? await text(1) : undefined;
    const data: Buffer | null = sign === signs.sent ? await reader.take(file.size) : null;
    isInStep = sign === signs.refused || (data !== null && (await text(signs.end.length)) === signs.end);
    yield [file, isInStep ? data : null];
  }
}
