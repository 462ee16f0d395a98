import type { TransactionSql } from "postgres";
import { type Sealed, seal, unseal } from "../../adapters/seal.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { exists } from "../../db/backup/dump.ts";
import { cipherOf } from "../../db/projects/credentials.ts";
import { readSecret } from "../secrets.ts";
import type { Header } from "./format.ts";

/** Reads a table of encrypted values, and decrypts each one that the backup's key can open. */
async function open(
  tx: TransactionSql,
  table: "credentials" | "kept_secrets" | "receipt_keys",
  { encryptionKey }: Header,
): Promise<{ name: string; encrypted: string; value?: string }[]> {
  // A backup has the tables of the version that wrote it.
  if (!(await exists(tx, `beeverforge.${table}`))) return [];
  const { decrypt } = cipherOf(encryptionKey);
  const rows = await tx`select name, encrypted from beeverforge.${tx(table)} where encrypted is not null`;
  return rows.map(({ name, encrypted }) => {
    try {
      return { name, encrypted, value: decrypt(name, encrypted) };
    } catch {
      return { name, encrypted };
    }
  });
}

/** A backup with another installation's keys would look complete, but lose its credentials, answers and receipt key. */
export async function refuseWrongKeys(tx: TransactionSql, header: Header, secretsDir: string): Promise<void> {
  const answers = await tx<Sealed[]>`select payload, signature from beeverforge.answers where state = 'live'`;
  const opened = [
    ...(await open(tx, "credentials", header)).map(({ value }) => value !== undefined),
    ...(await open(tx, "receipt_keys", header)).map(({ value }) => value !== undefined),
    ...answers.map((answer) => unseal("answer", answer, header.sealPublicKey) !== null),
  ];
  if (opened.length === 0 || opened.includes(true)) return;
  throw new Refusal(
    "conflict",
    `The secrets in ${secretsDir} are not those of this database, so no backup was made.`,
    "Use the installation's own BEEVERFORGE_HOME. If its secrets are lost, set a credential again first.",
  );
}

/**
 * Encrypts and seals the restored data again with this installation's keys, so a backup needs no key that seals.
 * Returns the names of the credentials that could not be read.
 */
export async function moveToOwnKeys(
  tx: TransactionSql,
  header: Header,
  secretsDir: string,
): Promise<string[]> {
  const { encrypt } = cipherOf(readSecret(secretsDir, "factory/encryption-key"));
  const credentials = await open(tx, "credentials", header);
  const tables = {
    credentials,
    kept_secrets: await open(tx, "kept_secrets", header),
    receipt_keys: await open(tx, "receipt_keys", header),
  };
  for (const [table, rows] of Object.entries(tables))
    for (const { name, encrypted, value } of rows)
      if (value !== undefined)
        await tx`update beeverforge.${tx(table)} set encrypted = ${encrypt(name, value)} where encrypted = ${encrypted}`;
  // The first receipt then makes a new key, and the public half of this one stays.
  for (const { name, value } of tables.receipt_keys)
    if (value === undefined)
      await tx`update beeverforge.receipt_keys set encrypted = null, replaced_at = now() where name = ${name}`;
  const privateKey = readSecret(secretsDir, "seal/private-key");
  for (const stored of await tx<
    (Sealed & { id: string })[]
  >`select id, payload, signature from beeverforge.answers where state = 'live'`) {
    const answer = unseal("answer", stored, header.sealPublicKey);
    if (answer)
      await tx`update beeverforge.answers set ${tx(seal(answer, privateKey))} where id = ${stored.id}`;
  }
  return credentials.filter(({ value }) => value === undefined).map(({ name }) => name);
}
