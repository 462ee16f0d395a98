import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import type { TransactionSql } from "postgres";
import { type Sealed, seal, unseal } from "../../adapters/seal.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { cipherOf } from "../../db/credentials.ts";
import { load, prepareForRestore } from "../../db/dump.ts";
import { layout } from "../layout.ts";
import { readSecret } from "../secrets.ts";
import type { Settings } from "../settings.ts";
import { prepareHome } from "../up/up.ts";
import { type Contents, counter } from "./backup.ts";
import { inDatabase } from "./database.ts";
import { damaged, FORMAT, type Header, headerSchema, lineSchema, linesOf } from "./format.ts";

/** The installation keeps its own keys, so a backup holds none that could sign an answer. */
async function moveToOwnKeys(tx: TransactionSql, header: Header, secretsDir: string): Promise<void> {
  const [theirs, ours] = [
    cipherOf(header.encryptionKey),
    cipherOf(readSecret(secretsDir, "factory/encryption-key")),
  ];
  for (const { name, encrypted } of await tx`select name, encrypted from beeverforge.credentials`) {
    try {
      const again = ours.encrypt(name, theirs.decrypt(name, encrypted));
      await tx`update beeverforge.credentials set encrypted = ${again} where name = ${name}`;
    } catch (error) {
      // It was unreadable where it came from too, and its first use says what to do.
      if (!(error instanceof Refusal)) throw error;
    }
  }
  const privateKey = readSecret(secretsDir, "seal/private-key");
  for (const stored of await tx<
    (Sealed & { id: string })[]
  >`select id, payload, signature from beeverforge.answers where state = 'live'`) {
    const answer = unseal(stored, header.sealPublicKey);
    if (answer)
      await tx`update beeverforge.answers set ${tx(seal(answer, privateKey))} where id = ${stored.id}`;
  }
}

/** Fills an unused installation from a backup, whole or not at all. */
export async function restore(settings: Settings, file: Readable): Promise<Contents & { at: string }> {
  const lines = linesOf(file);
  const first = (await lines.next()).value;
  if (Number((first as Partial<Header> | undefined)?.beeverforgeBackup) > FORMAT)
    throw new Refusal(
      "conflict",
      "The backup was written by a newer version of BeeverForge.",
      "Run that version or a later one.",
    );
  const header = headerSchema.safeParse(first).data;
  if (!header) throw damaged("it does not begin as one.");
  // Compose has made its secrets, and mounts them read-only.
  if (!existsSync(join(settings.secretsDir, "factory/encryption-key"))) prepareHome(settings);

  const { contents, count } = counter();
  await inDatabase(settings, "read write", async (tx) => {
    await prepareForRestore(tx, layout.migrations, header.migration);
    let ended = false;
    for await (const line of lines) {
      const piece = lineSchema.safeParse(line).data;
      if (!piece || ended) throw damaged("one of its lines is not understood.");
      count(piece);
      if ("end" in piece) ended = true;
      else await load(tx, piece);
    }
    if (!ended) throw damaged("its end is missing.");
    await moveToOwnKeys(tx, header, settings.secretsDir);
    // Its runs and boxes were elsewhere. Each job gets a new run, which finds out what became of them.
    await tx`update beeverforge.jobs set run_id = null, parked = false, nudges = 0, due_at = now() where not ended and due_at is not null`;
    await tx`update beeverforge.jobs set run_id = null, parked = false where not ended`;
  });
  return { ...contents, at: header.at };
}
