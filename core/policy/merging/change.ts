import type { Change } from "../../contracts/jobs/evidence.ts";
import type { Manifest } from "../../contracts/projects/manifest.ts";
import { matchesPath } from "../paths.ts";

export interface ChangedFile {
  path: string;
  deleted: boolean;
  /** Git shows no lines for it. */
  binary: boolean;
  lines: number;
}

/** Enough to show a person what is wrong, and small enough for the journal. */
export const FEW = 20;

/** The first few, and how many more there are. */
export const few = (all: string[], most = FEW, total = all.length): string[] =>
  total > most ? [...all.slice(0, most), `${total - most} more`] : all;

type Extent = Pick<Change, "files" | "lines" | "components" | "outsideComponents">;

/** How far a diff reaches. A rename must come as a deletion and an addition, so that both ends are judged. */
export function extentOf(manifest: Manifest, files: ChangedFile[]): Extent {
  const components = Object.entries(manifest.components);
  const owners = files.map(({ path }) => ({
    path,
    names: components
      .filter(([, it]) => it.path.some((glob) => matchesPath(glob, path)))
      .map(([name]) => name),
  }));
  const outside = owners.filter(({ names }) => components.length > 0 && names.length === 0);
  return {
    files: files.length,
    lines: files.reduce((sum, file) => sum + file.lines, 0),
    components: [...new Set(owners.flatMap(({ names }) => names))],
    outsideComponents: outside.map(({ path }) => path),
  };
}
