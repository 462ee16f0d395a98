import { limits } from "../contracts/limits.ts";
import { Refusal } from "../contracts/refusal.ts";
import { byteLength } from "./text.ts";

/** File systems take 255, and a number may be added. */
const STEM_BYTES = 200;

export const megabytes = (bytes: number): string => `${bytes / 1024 ** 2} MB`;

export function sizeInWords(bytes: number): string {
  if (bytes < 1024) return `${bytes} bytes`;
  return bytes < 1024 ** 2 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 1024 ** 2).toFixed(1)} MB`;
}

function partsOf(name: string): [stem: string, extension: string] {
  const extension = /(?<=.)(\.tar)?\.[a-z0-9]{1,10}$/i.exec(name)?.[0] ?? "";
  return [name.slice(0, name.length - extension.length), extension];
}

/** A name that is one visible file in a folder, and no option or list for a program: `../a,b.png` gives `a_b.png`. */
export function safeName(given: string): string {
  const last = given.toWellFormed().split(/[/\\]/).at(-1) ?? "";
  const [stem, extension] = partsOf(
    last
      .normalize("NFC")
      .replace(/\p{Z}+/gu, " ")
      .trim()
      .replace(/[\p{Cc}\p{Cf}]|(?![\w .()+-])\p{ASCII}/gu, "_")
      .replace(/^[.-]+/, "_"),
  );
  const letters = [...stem].slice(0, STEM_BYTES);
  while (byteLength(letters.join("")) > STEM_BYTES) letters.pop();
  return `${letters.join("") || "file"}${extension}`;
}

/** The second `shot.png` is `shot-2.png`. Some file systems ignore case, so this does too. */
export function uniqueName(name: string, taken: string[]): string {
  const used = new Set(taken.map((it) => it.toLowerCase()));
  const [stem, extension] = partsOf(name);
  let unique = name;
  for (let number = 2; used.has(unique.toLowerCase()); number++) unique = `${stem}-${number}${extension}`;
  return unique;
}

export const TOO_LARGE = `It is over the limit of ${megabytes(limits.attachmentBytes)} for one attachment.`;

/** Why a card that has files of these sizes cannot take one more, or null. */
export function whyNoRoom(size: number, kept: number[]): string | null {
  if (size > limits.attachmentBytes) return TOO_LARGE;
  if (kept.length >= limits.cardAttachments)
    return `A card has at most ${limits.cardAttachments} attachments.`;
  if (kept.reduce((sum, it) => sum + it, size) > limits.cardAttachmentBytes)
    return `A card's attachments have at most ${megabytes(limits.cardAttachmentBytes)} together.`;
  return null;
}

/** Refuses, by its name, the first of these files for which there is no room. */
export function checkRoom(files: { name: string; size: number }[], kept: number[] = []): void {
  const sizes = [...kept];
  for (const { name, size } of files) {
    const why = whyNoRoom(size, sizes);
    if (why)
      throw new Refusal(
        "too_large",
        `${safeName(name)} cannot be attached, so nothing was saved. ${why}`,
        why === TOO_LARGE ? "Attach the part of it that matters." : "Leave it out, or remove another first.",
      ).at("attachments");
    sizes.push(size);
  }
}
