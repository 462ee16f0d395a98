import { crc32, deflateSync } from "node:zlib";

function chunk(type, data) {
  const named = Buffer.concat([Buffer.from(type), data]);
  const framed = Buffer.concat([Buffer.alloc(4), named, Buffer.alloc(4)]);
  framed.writeUInt32BE(data.length);
  framed.writeUInt32BE(crc32(named), framed.length - 4);
  return framed;
}

/** A real PNG in one shade of grey. */
export function png(width, height, shade = 0) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const rows = Array(height).fill(Buffer.alloc(width + 1, shade).fill(0, 0, 1));
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", header),
    chunk("IDAT", deflateSync(Buffer.concat(rows))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

/** The base64 of each image part in a request to any of the three APIs. */
export function imageParts(body) {
  const found = [];
  JSON.parse(body, (_, value) => {
    if (value?.type === "image") found.push(value.source.data);
    else if (value?.type === "input_image") found.push(value.image_url.split(",")[1]);
    else if (value?.type === "image_url") found.push(value.image_url.url.split(",")[1]);
    return value;
  });
  return found;
}
