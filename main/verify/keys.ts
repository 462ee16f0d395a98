import { createPublicKey, type KeyObject } from "node:crypto";
import { Refusal } from "../../core/contracts/refusal.ts";
import { parseJson } from "../../core/formats/json.ts";

const PEM = /-----BEGIN PUBLIC KEY-----([^-]*)-----END PUBLIC KEY-----/g;
const SAVE_IT = "Save the factory's with: beeverforge receipt-key > key.pem";

/** Every public key in a text: PEM with any line breaks and with other text around it, or JSON that holds PEM. */
export function keysIn(text: string, file: string): KeyObject[] {
  // Writing JSON out again leaves only the escapes of white space.
  const plain = JSON.stringify(parseJson(text) ?? text).replace(/\\+[nrt]/g, "");
  const keys = [...plain.matchAll(PEM)].map(([, body = ""], index) => {
    try {
      return createPublicKey({ key: Buffer.from(body, "base64"), format: "der", type: "spki" });
    } catch {
      throw new Refusal("invalid", `Key ${index + 1} in ${file} is damaged.`, SAVE_IT);
    }
  });
  if (keys.length > 0) return keys;
  const what = text.includes("PRIVATE KEY-----")
    ? "a private key, and no public one"
    : "no public key in PEM";
  throw new Refusal("invalid", `${file} holds ${what}.`, SAVE_IT);
}
