import { createWriteStream, existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { dump, migrationOf } from "../../db/backup/dump.ts";
import { readSecret } from "../secrets.ts";
import type { Settings } from "../settings.ts";
import { inDatabase } from "./database.ts";
import { type Contents, counter, FORMAT, type Header } from "./format.ts";
import { refuseWrongKeys } from "./keys.ts";

const nothingIn = (place: string): Refusal =>
  new Refusal(
    "not_found",
    `There is no installation in ${place}.`,
    "Run this where the factory's .env is. With compose, run it in the panel's container.",
  );

/** Writes the database as it is at one moment, also while jobs run. */
export async function backUpTo(settings: Settings, open: () => Writable): Promise<Contents> {
  const { home, secretsDir, DATABASE_URL } = settings;
  if (!DATABASE_URL && !existsSync(join(home, "postgres/data"))) throw nothingIn(home);
  const { contents, count } = counter();
  await inDatabase(settings, "isolation level repeatable read read only", async (tx) => {
    const migration = await migrationOf(tx);
    if (!migration) throw nothingIn("that database");
    const header: Header = {
      beeverforgeBackup: FORMAT,
      at: new Date().toISOString(),
      migration,
      encryptionKey: readSecret(secretsDir, "factory/encryption-key"),
      sealPublicKey: readSecret(secretsDir, "factory/seal-public-key"),
    };
    await refuseWrongKeys(tx, header, secretsDir);
    async function* lines(): AsyncGenerator<string> {
      yield `${JSON.stringify(header)}\n`;
      for await (const piece of dump(tx)) {
        count(piece);
        yield `${JSON.stringify(piece)}\n`;
      }
      yield `${JSON.stringify({ end: true })}\n`;
    }
    await pipeline(lines, createGzip(), open());
  });
  return contents;
}

/** If the backup fails, an existing file stays as it was. */
export async function backUp(settings: Settings, file: string): Promise<Contents> {
  const draft = `${file}.${process.pid}.partial`;
  try {
    const contents = await backUpTo(settings, () =>
      createWriteStream(draft, { mode: 0o600, flags: "wx", flush: true }),
    );
    await rename(draft, file);
    return contents;
  } catch (error) {
    await rm(draft, { force: true }).catch(() => {});
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      "unavailable",
      `${file} was not written: ${explain(error)}`,
      "Check that its folder is there and has room.",
    );
  }
}
