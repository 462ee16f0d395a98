import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { lines } from "../history.ts";
import type { Mirror } from "../mirror.ts";
import { git } from "../run.ts";

/** It is later than every real commit, which lets git's walks through history end early. */
const SIGNATURE = "BeeverForge <beeverforge@localhost> 4102444800 +0000";

interface Content {
  /** Paths, and the content of the file at each. */
  texts: Map<string, string | Uint8Array>;
  /** Paths, and the id of the blob at each. */
  blobs?: Map<string, string>;
  parents?: string[];
}

/** Makes a commit that only carries things. The same content always gets the same id. */
export async function syntheticCommit(
  { dir }: Mirror,
  { texts, blobs = new Map(), parents = [] }: Content,
): Promise<string> {
  const scratch = await mkdtemp(join(dir, "index-"));
  try {
    const files = [...texts.keys()].map((_, at) => join(scratch, String(at)));
    for (const [at, text] of [...texts.values()].entries()) await writeFile(join(scratch, String(at)), text);
    const written = await git(dir, ["hash-object", "-w", "--no-filters", "--stdin-paths"], {
      input: lines(files),
    });
    const ids = written.split("\n");
    const entries = [...[...texts.keys()].map((path, at) => [path, ids[at]]), ...blobs];
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    await git(dir, ["update-index", "--index-info"], {
      env,
      input: lines(entries.map(([path, id]) => `100644 ${id}\t${path}`)),
    });
    const header = [
      `tree ${await git(dir, ["write-tree"], { env })}`,
      ...[...new Set(parents)].sort().map((parent) => `parent ${parent}`),
      `author ${SIGNATURE}`,
      `committer ${SIGNATURE}`,
    ];
    return await git(dir, ["hash-object", "-w", "-t", "commit", "--stdin"], {
      input: lines([...header, "", "Supplement"]),
    });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
