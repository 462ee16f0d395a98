import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { Refusal } from "../contracts/refusal.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what tells a binary file from text
const neverTyped = /[\x01-\x06\x0e-\x19\x1c-\x1f]/g;

function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return legacyHookDecode(bytes, "windows-1252");
  }
}

/** A file's text, from UTF-8, UTF-16 with a byte order mark, or Windows-1252. Refuses binary files. */
export function decodeText(bytes: Uint8Array): string {
  const text = decode(bytes);
  const controls = text.length - text.replace(neverTyped, "").length;
  if (text.includes("\0") || controls > Math.max(2, text.length / 50)) {
    throw new Refusal(
      "invalid",
      "The file is binary, or text in an encoding that cannot be recognized.",
      "Save it as plain text in UTF-8.",
    );
  }
  return text;
}
