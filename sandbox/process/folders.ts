import { hash } from "node:crypto";
import {
  accessSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";

// A process box keeps two kinds of folder outside the sandbox's state, because tests notice where they are. A link in
// the box's own folder records each. Where the usual place cannot be used, the folder stays in the state.

const isLink = (path: string): boolean =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;

/** Anyone can make a folder in /tmp, so one that is not this user's is never used or removed. */
function isOwn(path: string): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isDirectory() === true && stats.uid === process.getuid?.();
}

/** Tools skip what lies in a dot-folder, trip over spaces, and look upward for packages and repositories. */
function isRemarkable(folder: string): boolean {
  if (folder === dirname(folder)) return false;
  const isProject = ["node_modules", "package.json", ".git"].some((name) => existsSync(join(folder, name)));
  return isProject || /\/\.|[^\w./-]/.test(folder) || isRemarkable(dirname(folder));
}

/** Its name follows from `root`, so a resumed conversation finds the same paths. */
function linkTo(parent: string, root: string, link: string): boolean {
  try {
    const folder = join(realpathSync(parent), `bf${hash("sha256", root).slice(0, 8)}`);
    if (!existsSync(folder)) mkdirSync(folder, { mode: 0o700 });
    if (!isOwn(folder)) return false;
    symlinkSync(folder, link);
    // Hardened machines mount these places so that no program in them can run.
    const trial = join(folder, "trial");
    writeFileSync(trial, "", { mode: 0o700 });
    accessSync(trial, constants.X_OK);
    rmSync(trial);
    return true;
  } catch {
    if (isLink(link)) rmSync(readlinkSync(link), { recursive: true, force: true });
    rmSync(link, { force: true });
    return false;
  }
}

/** The folder for TMPDIR, and the one that holds the workspace and HOME. */
export function foldersOf(root: string): { tmp: string; outer: string } {
  const [tmp, moved] = [join(root, "tmp"), join(root, "moved")];
  return { tmp: isLink(tmp) ? readlinkSync(tmp) : tmp, outer: isLink(moved) ? readlinkSync(moved) : root };
}

export const foldersOutside = (root: string): string[] =>
  Object.values(foldersOf(root)).filter((folder) => !folder.startsWith(root) && isOwn(folder));

/** A socket's path may have only about 100 bytes, so TMPDIR is short. A restart of the machine may have removed it. */
export function ensureTmp(root: string): void {
  if (isOwn(foldersOf(root).tmp)) return;
  const link = join(root, "tmp");
  rmSync(link, { force: true });
  if (!linkTo("/tmp", root, link)) mkdirSync(link);
}

/** Unlike /tmp, /var/tmp is on disk and outlives a restart. */
export function chooseFolders(root: string): void {
  mkdirSync(root, { recursive: true });
  const moved = join(root, "moved");
  if (!isLink(moved) && isRemarkable(realpathSync(root))) linkTo("/var/tmp", root, moved);
  ensureTmp(root);
}
