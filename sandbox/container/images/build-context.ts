import { createReadStream } from "node:fs";
import { lstat, readdir, readlink } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import dockerignore from "@balena/dockerignore";
import tar, { type Pack } from "tar-stream";

/** The rewritten Dockerfile's name in the archive. */
export const dockerfileName = ".dockerfile.beeverforge";

interface Context {
  /** A checkout on this machine. */
  tree: string;
  /** The context's folder in it. */
  folder: string;
  /** The text of the ignore file that applies. */
  ignored: string;
  dockerfile: string;
}

/** Links are never followed, so nothing outside the checkout is read. */
async function* pathsIn(tree: string, folder: string): AsyncGenerator<string> {
  for (const entry of await readdir(join(tree, folder), { withFileTypes: true })) {
    if (entry.name === ".git") continue;
    yield join(folder, entry.name);
    if (entry.isDirectory()) yield* pathsIn(tree, join(folder, entry.name));
  }
}

async function fill(archive: Pack, { tree, folder, ignored, dockerfile }: Context): Promise<void> {
  // The package's types describe a default export, and it is the module itself.
  const rules = (dockerignore as unknown as typeof dockerignore.default)({ ignorecase: false }).add(ignored);
  const prefix = folder && `${folder}/`;
  let ownIgnoreFile = ".dockerignore";
  for await (const path of pathsIn(tree, "")) {
    const name = path.slice(prefix.length);
    if (!path.startsWith(prefix) || rules.ignores(name)) continue;
    const file = join(tree, path);
    const stats = await lstat(file);
    const mode = stats.mode & 0o100 ? 0o755 : 0o644;
    if (name === ".dockerignore") ownIgnoreFile = ignored;
    else if (stats.isDirectory()) archive.entry({ name, type: "directory", mode });
    else if (stats.isSymbolicLink()) archive.entry({ name, type: "symlink", linkname: await readlink(file) });
    else {
      const entry = archive.entry({ name, mode, size: stats.size });
      await pipeline(createReadStream(file), entry as unknown as NodeJS.WritableStream);
    }
  }
  // The daemon takes these two files out of the context if the first lists them.
  archive.entry({ name: ".dockerignore" }, `${ownIgnoreFile}\n${dockerfileName}\n`);
  archive.entry({ name: dockerfileName }, dockerfile);
  archive.finalize();
}

/** The archive that `docker build` would send. Applying the ignore file is the client's task. */
export function packContext(context: Context): Readable {
  const archive = tar.pack();
  fill(archive, context).catch((error: Error) => archive.destroy(error));
  return Readable.from(archive);
}
