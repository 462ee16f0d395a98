import type { Change } from "../contracts/evidence.ts";
import type { Manifest } from "../contracts/manifest.ts";
import { isProtected, isTestFile, matchesPath } from "./paths.ts";

export interface ChangedFile {
  path: string;
  deleted: boolean;
  lines: number;
}

/** Enough to show a person what is wrong, and small enough for the journal. */
export const FEW = 20;

type Reach = Omit<Change, "base" | "commit" | "suppressions" | "secrets">;

/** How far a diff reaches. A rename must come as a deletion and an addition, so that both ends are judged. */
export function reachOf(manifest: Manifest, files: ChangedFile[]): Reach {
  const components = Object.entries(manifest.components);
  const owners = files.map(({ path }) => ({
    path,
    names: components
      .filter(([, it]) => it.path.some((glob) => matchesPath(glob, path)))
      .map(([name]) => name),
  }));
  const paths = (found: { path: string }[]): string[] => found.slice(0, FEW).map(({ path }) => path);
  const tests = files.filter(({ path }) => isTestFile(path));
  return {
    files: files.length,
    lines: files.reduce((sum, file) => sum + file.lines, 0),
    components: [...new Set(owners.flatMap(({ names }) => names))],
    outsideComponents: components.length > 0 ? paths(owners.filter(({ names }) => names.length === 0)) : [],
    protectedPaths: paths(files.filter(({ path }) => isProtected(path, manifest.protected_paths))),
    deletedTests: paths(tests.filter(({ deleted }) => deleted)),
    changedTests: tests.filter(({ deleted }) => !deleted).length,
  };
}
