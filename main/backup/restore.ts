import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { forgetRuns, load, prepareForRestore } from "../../db/backup/reload.ts";
import { fromNewerVersion } from "../../db/connect.ts";
import { prepareHome } from "../home.ts";
import { layout } from "../layout.ts";
import type { Settings } from "../settings.ts";
import { inDatabase } from "./database.ts";
import {
  type Contents,
  counter,
  damaged,
  FORMAT,
  type Header,
  headerSchema,
  lineSchema,
  linesOf,
} from "./format.ts";
import { moveToOwnKeys } from "./keys.ts";

/** Restores a backup into an unused installation, completely or not at all. */
export async function restore(
  settings: Settings,
  file: Readable,
): Promise<Contents & { at: string; unreadable: string[] }> {
  const lines = linesOf(file);
  const first = (await lines.next()).value;
  if (Number((first as Partial<Header> | undefined)?.beeverforgeBackup) > FORMAT)
    throw fromNewerVersion("backup");
  const header = headerSchema.safeParse(first).data;
  if (!header) throw damaged("it does not begin as one.");
  // Compose has made its secrets, and mounts them read-only.
  if (!existsSync(join(settings.secretsDir, "factory/encryption-key"))) prepareHome(settings);

  const { contents, count } = counter();
  const unreadable = await inDatabase(settings, "read write", async (tx) => {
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
    await forgetRuns(tx);
    return moveToOwnKeys(tx, header, settings.secretsDir);
  });
  return { ...contents, at: header.at, unreadable };
}
