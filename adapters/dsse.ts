import { createHash, createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import type { Envelope } from "../core/contracts/receipts.ts";

// Dead Simple Signing Envelopes, with Ed25519: https://github.com/secure-systems-lab/dsse/blob/master/protocol.md

/** The SHA-256 of a public key in DER, which `openssl pkey -pubin -outform DER | sha256sum` gives too. */
export const keyIdOf = (publicKey: KeyObject): string =>
  createHash("sha256")
    .update(publicKey.export({ type: "spki", format: "der" }))
    .digest("hex");

/** The bytes that are signed, which the protocol calls PAE. */
const signedBytes = (type: string, body: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`DSSEv1 ${Buffer.byteLength(type)} ${type} ${body.length} `), body]);

/** Takes both alphabets, as the protocol demands. Null for stray characters, which Node would pass over. */
function fromBase64(text: string): Buffer | null {
  const bytes = Buffer.from(text, "base64");
  const bare = text.replace(/\s/g, "").replace(/={1,2}$/, "");
  return bytes.toString("base64url") === bare.replaceAll("+", "-").replaceAll("/", "_") ? bytes : null;
}

/** The new signature comes first, since some verifiers read no other. */
export function withSignature(envelope: Envelope, privateKey: KeyObject): Envelope {
  const { payload, payloadType, signatures } = envelope;
  const keyid = keyIdOf(createPublicKey(privateKey));
  const sig = sign(null, signedBytes(payloadType, Buffer.from(payload, "base64")), privateKey).toString(
    "base64",
  );
  return {
    payload,
    payloadType,
    signatures: [{ keyid, sig }, ...signatures.filter((it) => it.keyid !== keyid)],
  };
}

/** The payload, and the one of these keys that has signed it. Null if none has. A `keyid` is only a hint, and plays no part. */
export function openEnvelope(envelope: Envelope, keys: KeyObject[]): { body: Buffer; keyId: string } | null {
  const body = fromBase64(envelope.payload);
  if (!body) return null;
  const signed = signedBytes(envelope.payloadType, body);
  const signatures = envelope.signatures.flatMap(({ sig }) => fromBase64(sig) ?? []);
  const key = keys.find(
    (key) => key.asymmetricKeyType === "ed25519" && signatures.some((sig) => verify(null, signed, key, sig)),
  );
  return key ? { body, keyId: keyIdOf(key) } : null;
}
