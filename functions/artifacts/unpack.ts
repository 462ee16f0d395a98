import type { Transform } from "node:stream";
import {
  constants,
  createBrotliDecompress,
  createGunzip,
  createInflate,
  createInflateRaw,
  type Zlib,
} from "node:zlib";

// Finds compressed data by its signature, wherever it lies in a file. That covers archives inside tar files and HTML,
// and those that a time limit cut off before their index was written, which a library for one format would refuse.

/** Compressed data, with what unpacks it. Null stands for data that nothing here can unpack. */
export type Packed = { data: Buffer; unpacker(): Transform & Zlib } | null;

const lenient = { finishFlush: constants.Z_SYNC_FLUSH };

/** xz, bzip2, Zstandard, LZ4, 7z and RAR. */
const otherFormats = ["fd377a585a00", "425a68", "28b52ffd", "04224d18", "377abcaf271c", "526172211a07"].map(
  (hex) => Buffer.from(hex, "hex"),
);
const TAR_BLOCK = 512;

const zipMethods = { stored: 0, deflated: 8, others: [9, 12, 14, 93, 95, 98, 99] };

/** No real file has a signature more often, and looking at millions would hold up the worker. */
const MOST_PLACES = 100_000;
class TooManyPlaces extends Error {}

function* placesOf(data: Buffer, signature: string | Buffer): Generator<number> {
  const bytes = typeof signature === "string" ? Buffer.from(signature, "latin1") : signature;
  for (let at = data.indexOf(bytes), count = 1; at >= 0; at = data.indexOf(bytes, at + 1), count++) {
    if (count > MOST_PLACES) throw new TooManyPlaces();
    yield at;
  }
}

function* zipMembers(data: Buffer): Generator<Packed> {
  for (const at of placesOf(data, "PK\x03\x04")) {
    // The version rules out most bytes that only happen to look like a header.
    if (at + 30 > data.length || data.readUInt8(at + 4) > 63) continue;
    const [isEncrypted, method] = [data.readUInt16LE(at + 6) & 1, data.readUInt16LE(at + 8)];
    const member = data.subarray(at + 30 + data.readUInt16LE(at + 26) + data.readUInt16LE(at + 28));
    if (zipMethods.others.includes(method)) yield null;
    else if (method === zipMethods.deflated)
      yield isEncrypted ? null : { data: member, unpacker: () => createInflateRaw(lenient) };
    // A stored member's bytes are searched where they lie.
    else if (
      method === zipMethods.stored &&
      (isEncrypted || otherFormats.some((it) => it.equals(member.subarray(0, it.length))))
    )
      yield null;
  }
}

/** Playwright's HTML report holds a zip file in base64. */
function* base64Archives(data: Buffer): Generator<Buffer> {
  for (const start of ["UEsDB", "H4sI"]) {
    let end = 0;
    for (const at of placesOf(data, start)) {
      if (at < end) continue;
      for (end = at; isBase64[data[end] ?? 0]; ) end++;
      if (end - at >= 32) yield Buffer.from(data.toString("latin1", at, end), "base64");
    }
  }
}
const isBase64 = Array.from({ length: 256 }, (_, byte) => /[\w+/\r\n-]/.test(String.fromCharCode(byte)));

function* packedBytes(data: Buffer): Generator<Packed> {
  for (const signature of otherFormats)
    for (const at of placesOf(data, signature)) if (at % TAR_BLOCK === 0 && isFormat(data, at)) yield null;
  yield* zipMembers(data);
  for (const at of placesOf(data, "\x1f\x8b\x08"))
    yield { data: data.subarray(at), unpacker: () => createGunzip(lenient) };
  // The streams of a PDF.
  for (const start of ["stream\nx", "stream\r\nx"])
    for (const at of placesOf(data, start))
      yield { data: data.subarray(at + start.length - 1), unpacker: () => createInflate(lenient) };
}

/** The signature of bzip2 is three letters, which any text may have. That of its first block follows. */
const isFormat = (data: Buffer, at: number): boolean =>
  data[at] !== 0x42 || data.toString("latin1", at + 4, at + 10) === "1AY&SY";

/** All that is compressed in a file. Brotli has no signature, so it is known by the file's name. */
export function* packedIn(data: Buffer, name = ""): Generator<Packed> {
  if (/\.br$/i.test(name)) yield { data, unpacker: () => createBrotliDecompress() };
  try {
    yield* packedBytes(data);
    for (const archive of base64Archives(data)) yield* packedBytes(archive);
  } catch (error) {
    if (!(error instanceof TooManyPlaces)) throw error;
    yield null;
  }
}

interface Unpacked {
  /** Null if it is too large. */
  content: Buffer | null;
  /** The work that it took, in bytes read or written. Data can be long and unpack to nothing. */
  cost: number;
}

/** As much as can be unpacked before the data ends or turns out to be something else, up to `most` bytes. */
export function unpack({ data, unpacker }: NonNullable<Packed>, most: number): Promise<Unpacked> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let length = 0;
    const stream = unpacker();
    const finish = (read: number): void => {
      stream.destroy();
      resolve({
        content: length > most ? null : Buffer.concat(chunks.splice(0)),
        cost: Math.max(length, read),
      });
    };
    stream.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length > most) finish(0);
      else chunks.push(chunk);
    });
    stream.once("end", () => finish(stream.bytesWritten));
    // After an error, zlib does not tell how far it had read.
    stream.on("error", () => finish(data.length));
    stream.end(data);
  });
}
