import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** A JSON file for each key. */
export function folderOf(dir, name) {
  const folder = join(dir, name);
  mkdirSync(folder, { recursive: true });
  const get = (key) =>
    existsSync(join(folder, key)) ? JSON.parse(readFileSync(join(folder, key), "utf8")) : null;
  return {
    get,
    all: () => readdirSync(folder).sort().map(get).filter(Boolean),
    remove: (key) => rmSync(join(folder, key), { force: true }),
    put(key, value) {
      writeFileSync(join(dir, `${process.pid}.new`), JSON.stringify(value));
      renameSync(join(dir, `${process.pid}.new`), join(folder, key));
    },
  };
}
