import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { PNG } from "pngjs";
import { pictureLimits } from "../../core/contracts/boxes/pictures.ts";

/** Four bytes for each pixel, row by row. */
export type Bitmap = Pick<PNG, "width" | "height" | "data">;

const HEADER = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
/** Twice what a phone's longest picture has. */
const MOST_PIXELS = 4 * pictureLimits.width * pictureLimits.height;

/** Reads the header alone. Null for what is no PNG, or one that would fill the memory if it were decoded. */
export function sizeOf(png: Buffer): Pick<Bitmap, "width" | "height"> | null {
  if (png.length < 24 || !png.subarray(0, HEADER.length).equals(HEADER)) return null;
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  return width * height > 0 && width * height <= MOST_PIXELS ? { width, height } : null;
}

/** It inflates piece by piece, so the worker's other work goes on meanwhile. */
export async function decode(png: Uint8Array): Promise<Bitmap> {
  const { PNG } = await import("pngjs");
  return new Promise((resolve, reject) => {
    new PNG().parse(Buffer.from(png), (error, image) => (error ? reject(error) : resolve(image)));
  });
}

/** A PNG of some of a bitmap's rows. */
export async function encodeRows({ width, data }: Bitmap, top: number, height: number): Promise<Buffer> {
  const { PNG } = await import("pngjs");
  const image = new PNG({ width, height, filterType: 1, deflateStrategy: 0, deflateLevel: 6 });
  data.copy(image.data, 0, top * width * 4, (top + height) * width * 4);
  return buffer(image.pack().pipe(new PassThrough()));
}
