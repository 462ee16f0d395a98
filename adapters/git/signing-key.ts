import { createHash, createPrivateKey, sign } from "node:crypto";
import type { ParsedKey } from "ssh2";

// Signatures are made in this process, in OpenSSH's format (PROTOCOL.sshsig). Git would hand the key to ssh-keygen in a
// file, which a crash could leave behind.

export interface SigningKey {
  /** As in a `.pub` file. */
  publicKey: string;
  /** The armoured signature of a commit's or a tag's object. */
  sign(object: Uint8Array): string;
}

/** The algorithm and the digest that each type of key signs with. */
const algorithms: Partial<Record<string, [name: string, digest: string | null]>> = {
  "ssh-ed25519": ["ssh-ed25519", null],
  "ssh-rsa": ["rsa-sha2-512", "sha512"],
  "ecdsa-sha2-nistp256": ["ecdsa-sha2-nistp256", "sha256"],
  "ecdsa-sha2-nistp384": ["ecdsa-sha2-nistp384", "sha384"],
  "ecdsa-sha2-nistp521": ["ecdsa-sha2-nistp521", "sha512"],
};

/** SSH's wire format: each part follows its length. */
function framed(...parts: (string | Uint8Array)[]): Buffer {
  return Buffer.concat(
    parts.flatMap((part) => {
      const [length, bytes] = [Buffer.alloc(4), Buffer.from(part)];
      length.writeUInt32BE(bytes.length);
      return [length, bytes];
    }),
  );
}

/** An unsigned number as SSH writes it: as short as possible, with a zero in front of a high bit. */
function mpint(number: Buffer): Buffer {
  const digits = number.subarray(number.findIndex((byte) => byte > 0));
  return (digits[0] ?? 0) > 127 ? Buffer.concat([Buffer.alloc(1), digits]) : digits;
}

const armoured = (label: string, base64: string): string =>
  [`-----BEGIN ${label}-----`, ...(base64.match(/.{1,64}/g) ?? []), `-----END ${label}-----`].join("\n");

function signatureOf(key: ParsedKey, [name, digest]: [string, string | null], object: Uint8Array): string {
  const magic = Buffer.from("SSHSIG");
  const hash = createHash("sha512").update(object).digest();
  const signed = Buffer.concat([magic, framed("git", "", "sha512", hash)]);
  const raw = sign(digest, signed, { key: key.getPrivatePEM(), dsaEncoding: "ieee-p1363" });
  const halves = [raw.subarray(0, raw.length / 2), raw.subarray(raw.length / 2)];
  const value = framed(name, name.startsWith("ecdsa") ? framed(...halves.map(mpint)) : raw);
  const version = Buffer.from([0, 0, 0, 1]);
  const blob = Buffer.concat([magic, version, framed(key.getPublicSSH(), "git", "", "sha512", value)]);
  return armoured("SSH SIGNATURE", blob.toString("base64"));
}

/** ssh2 reads RSA and ECDSA keys in their own PEM forms, and not in the general one. */
function fromPkcs8(pem: string): string {
  try {
    const key = createPrivateKey(pem);
    return String(key.export({ format: "pem", type: key.asymmetricKeyType === "ec" ? "sec1" : "pkcs1" }));
  } catch {
    return pem;
  }
}

export type KeyProblem = "public" | "passphrase" | "pgp" | "unreadable";

/** Reads a private key as it was pasted: its line breaks may have become spaces or `\n`, or be gone. */
export async function readSigningKey(pasted: string): Promise<SigningKey | KeyProblem> {
  if (pasted.includes("BEGIN PGP")) return "pgp";
  if (/BEGIN ENCRYPTED|Proc-Type: 4,ENCRYPTED/.test(pasted)) return "passphrase";
  const [, label, body] = /-----BEGIN ([A-Z ]*PRIVATE KEY)-----([^-]*)-----END/.exec(pasted) ?? [];
  if (!label || !body) return /PUBLIC KEY|(ssh|ecdsa)-\S+ AAAA/.test(pasted) ? "public" : "unreadable";
  const pem = armoured(label, body.replace(/\\[rn]|\s/g, ""));
  const { utils } = (await import("ssh2")).default;
  const key = utils.parseKey(label === "PRIVATE KEY" ? fromPkcs8(pem) : pem);
  if (key instanceof Error) return /passphrase/i.test(key.message) ? "passphrase" : "unreadable";
  const algorithm = algorithms[key?.type];
  if (!algorithm) return "unreadable";
  return {
    publicKey: `${key.type} ${key.getPublicSSH().toString("base64")}`,
    sign: (object) => signatureOf(key, algorithm, object),
  };
}
