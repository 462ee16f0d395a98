import { leftOut, type Omission } from "../../../core/formats/work-notes.ts";
import { asNames, byPath, type Change, isAbsent, isFile } from "./entries.ts";
import { type Listing, overlookedIn } from "./snapshot.ts";
import type { View } from "./view.ts";

interface WorkspaceState {
  listing: Listing;
  setup: Change[];
  changes: Change[];
  /** Keys of the agent's git config, such as `filter.lfs.clean`. */
  filters: string[];
}

/** Lists edits to files that are marked assume-unchanged or skip-worktree. */
async function overlooked(view: View, { listing, setup }: WorkspaceState): Promise<Omission[]> {
  const bySetup = byPath(setup);
  return (await overlookedIn(view, listing))
    .filter(({ path, to }) => to.id !== bySetup.get(path)?.to.id)
    .map(({ path, to }) => ({ path, blob: to.id, reason: leftOut.overlooked }));
}

/** `git add -A` undoes a `git update-index --chmod`, since it goes by the disk. */
function modes({ listing, changes }: WorkspaceState): Omission[] {
  const changed = byPath(changes);
  return listing.modified.flatMap(({ path, from: staged, to: onDisk }) => {
    if (!isFile(staged) || !isFile(onDisk) || staged.mode === onDisk.mode) return [];
    const original = changed.get(path)?.from ?? onDisk;
    return onDisk.mode === (isAbsent(original) ? "100644" : original.mode)
      ? [{ path, reason: leftOut.mode }]
      : [];
  });
}

/** Lists files that the agent staged just as `setup` left them. Usually it only ran `git add -A`. */
export function stagedFromSetup({ listing, setup, changes }: Omit<WorkspaceState, "filters">): string[] {
  const [staged, changed] = [byPath(listing.index), byPath(changes)];
  return setup
    .filter(
      ({ path, from, to }) =>
        isFile(to) && to.id !== from.id && staged.get(path)?.id === to.id && !changed.has(path),
    )
    .map(({ path }) => path);
}

async function conflicts(view: View, { listing, changes }: WorkspaceState): Promise<Omission[]> {
  const unmerged = new Set(listing.index.filter(({ tag }) => tag === "M").map(({ path }) => path));
  const files = changes.filter(({ path }) => unmerged.has(path));
  const texts = await view.texts(files.map(({ to }) => to.id));
  return files
    .filter(({ to }) => /^<{7} /m.test(texts.get(to.id) ?? ""))
    .map(({ path }) => ({ path, reason: leftOut.unmerged }));
}

async function filtered(view: View, { filters, changes }: WorkspaceState): Promise<Omission[]> {
  if (filters.length === 0) return [];
  const { found } = await view.ask(
    { found: "git check-attr -z --stdin filter" },
    asNames(changes.filter(({ to }) => isFile(to)).map(({ path }) => path)),
  );
  return [...found.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].flatMap(([, path = "", name]) =>
    filters.some((key) => key.startsWith(`filter.${name}.`)) ? [{ path, reason: leftOut.filtered }] : [],
  );
}

/** Lists files whose state on disk differs from what git was told, so that the commit can follow only one. */
export async function overridden(view: View, state: WorkspaceState): Promise<Omission[]> {
  return [
    ...(await overlooked(view, state)),
    ...modes(state),
    ...(await conflicts(view, state)),
    ...(await filtered(view, state)),
  ];
}
