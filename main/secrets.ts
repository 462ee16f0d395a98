import { createPublicKey, generateKeyPairSync, randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Refusal } from "../core/contracts/refusal.ts";

const random = (): string => randomBytes(32).toString("hex");

/** One folder for each set of readers, so that compose can give each service only its own. */
const makers = {
  "database/password": random,
  "sandbox/token": random,
  "inngest/database-password": random,
  "inngest/event-key": random,
  "inngest/signing-key": random,
  "seal/private-key": () =>
    generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }).toString(),
  "factory/seal-public-key": (dir: string) =>
    createPublicKey(readSecret(dir, "seal/private-key")).export({ type: "spki", format: "pem" }).toString(),
  "factory/encryption-key": random,
  "factory/admin-token": () => `bf_${random()}`,
};
type SecretName = keyof typeof makers;

/** Written whole or not at all. */
export function writePrivately(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(`${file}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}

/** Makes those that are missing, and never replaces one. */
export function generateSecrets(dir: string): void {
  for (const [name, make] of Object.entries(makers)) {
    if (!existsSync(join(dir, name))) writePrivately(join(dir, name), make(dir));
  }
}

export function readSecret(dir: string, name: SecretName): string {
  const file = join(dir, name);
  if (existsSync(file)) return readFileSync(file, "utf8").trim();
  throw new Refusal(
    "not_found",
    `${file} is missing.`,
    name === "sandbox/token"
      ? "Set BEEVERFORGE_SANDBOX_TOKEN to the installation's, which is in its secrets as sandbox/token."
      : "beeverforge up and docker compose up make it. For one more worker, copy the installation's secrets.",
  );
}
