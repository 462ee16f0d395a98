import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { builtIns } from "../../adapters/built-ins.ts";
import { Mirrors } from "../../adapters/git/mirrors.ts";
import { projectPorts } from "../../adapters/project-ports.ts";
import { openDatabase } from "../../db/connect.ts";
import { openVault } from "../../db/projects/credentials.ts";
import { newDatabase } from "./database.ts";

/** The built-in adapters without a factory, on a database and a folder that last as long as the test file. */
export async function builtInPorts() {
  const dir = mkdtempSync(join(tmpdir(), "beeverforge-ports-"));
  const { db, close } = await openDatabase(await newDatabase(), "db/migrations");
  const vault = openVault(db, "secret");
  const registry = builtIns();
  const mirrors = new Mirrors(join(dir, "mirrors"));
  const portsOf = projectPorts({ db, vault, registry, mirrors, pollMs: 0, sandbox: { url: "", token: "" } });
  afterAll(async () => {
    await close();
    rmSync(dir, { recursive: true });
  });
  return { dir, db, vault, registry, portsOf };
}
