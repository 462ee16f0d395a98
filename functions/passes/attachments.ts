import { isUtf8 } from "node:buffer";
import { createHash } from "node:crypto";
import { type Command, filesStandIn } from "../../core/contracts/boxes/box.ts";
import { limits } from "../../core/contracts/limits.ts";
import { decodeText } from "../../core/formats/decoding.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import type { Harness, PassRequest } from "../../core/ports/harness.ts";
import type { Order } from "./pass.ts";

const folder = `${filesStandIn}/attachments`;

type Attachment = NonNullable<Order["attachments"]>[number];

/** A text that holds a secret is redacted, and is UTF-8 from then on. Any other file keeps its bytes. */
export function withoutSecrets(file: Attachment, secrets: string[]): Attachment {
  const { mime, data } = file;
  // A log with control characters counts as binary, but can be searched all the same.
  if (mime !== "text/plain" && !isUtf8(data)) return file;
  const text = mime === "text/plain" ? decodeText(data) : Buffer.from(data).toString();
  const clean = redact(text, secrets);
  return clean === text ? file : { ...file, data: Buffer.from(clean) };
}

/** The kinds of image that every vendor takes, each with a test that the file has not been cut short. */
const isWhole: Record<string, (data: Buffer) => boolean> = {
  "image/png": (data) => data.includes("IEND"),
  // The last scan has to be followed by the marker for the end.
  "image/jpeg": (data) => data.lastIndexOf("ffd9", undefined, "hex") > data.indexOf("ffda", 0, "hex"),
  "image/gif": (data) => data.at(-1) === 0x3b,
  "image/webp": (data) => data.length > 8 && data.readUInt32LE(4) + 8 <= data.length,
};

/**
 * The attachments that a model can be shown. The oldest come first, so the choice stays the same while a conversation
 * goes on and the card gets more.
 */
function imagesAmong(attachments: Attachment[]): Attachment[] {
  let room = limits.imagesBytes;
  const fits = ({ mime, data }: Attachment): boolean => {
    if (data.length > Math.min(room, limits.imageBytes) || !isWhole[mime]?.(Buffer.from(data))) return false;
    room -= data.length;
    return true;
  };
  return attachments.filter(fits).slice(0, limits.images);
}

const digestOf = ({ data }: Attachment): string => createHash("sha256").update(data).digest("hex");

/** The images to show to a conversation that has those with the digests `had`, and the digests that it has afterwards. */
export function imagesToShow(
  attachments: Attachment[],
  had: string[] = [],
): { images: Attachment[]; shown: string[] } {
  const images = imagesAmong(attachments).filter((image) => !had.includes(digestOf(image)));
  return { images, shown: [...had, ...images.map(digestOf)] };
}

/** A reader has no shell in which to look the variable up, so the prompt ends with the folder's path. */
export function withFolder(prompt: string, attachments: Attachment[], takesFiles: boolean): string {
  if (attachments.length === 0) return prompt;
  const where = takesFiles
    ? `The folder BEEVERFORGE_ATTACHMENTS is ${folder}`
    : "This kind of box cannot take files, so you have none of the attachments. Say so if you needed one.";
  return `${prompt.trimEnd()}\n\n${where}\n`;
}

const inBase64 = (data: Uint8Array): string => Buffer.from(data).toString("base64");

/** The harness's command, with the attachments in their folder and `images` in its prompt. */
export function launchWithAttachments(
  harness: Harness,
  request: PassRequest,
  attachments: Attachment[],
  images: Attachment[],
): Pick<Command, "argv" | "stdin" | "env" | "files"> {
  const launch = harness.launch({
    ...request,
    attachments: folder,
    images: images.map(({ name, mime, data }) => ({
      path: `${folder}/${name}`,
      mime,
      base64: inBase64(data),
    })),
  });
  const files = attachments.map(({ name, data }) => ({
    path: `attachments/${name}`,
    base64: inBase64(data),
  }));
  return {
    ...launch,
    env: { ...launch.env, BEEVERFORGE_ATTACHMENTS: folder },
    files: [...files, ...(launch.files ?? [])],
  };
}
