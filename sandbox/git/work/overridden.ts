import { leftOut, type Omission } from "../../../core/formats/work-notes.ts";
import { asNames, byPath, type Change, GITLINK, isAbsent, isFile } from "./entries.ts";
import { type Listing, overlookedIn } from "./snapshot.ts";
import type { View } from "./view.ts";

interface WorkspaceState {
  listing: Listing;
  setup: Change[];
  changes: Change[];
  /** Keys of the agent's git config, such as `filter.git-crypt.clean`. */
  filters: string[];
  /** The filter that each changed file's attributes ask for. */
  wanted: Map<string, string>;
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
export function stagedFromSetup({
  listing,
  setup,
  changes,
}: Omit<WorkspaceState, "filters" | "wanted">): string[] {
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

/** Maps each changed file that has a `filter` attribute to its value. */
export async function filtersOf(view: View, changes: Change[]): Promise<Map<string, string>> {
  const files = changes.filter(({ to }) => isFile(to)).map(({ path }) => path);
  if (files.length === 0) return new Map();
  const { found } = await view.ask({ found: "git check-attr -z --stdin filter" }, asNames(files));
  const named = [...found.matchAll(/([^\0]+)\0filter\0([^\0]*)\0/g)].filter(
    ([, , name]) => name !== "unspecified",
  );
  return new Map(named.map(([, path = "", name = ""]) => [path, name]));
}

function filtered({ filters, wanted }: WorkspaceState): Omission[] {
  return [...wanted]
    .filter(([, name]) => name !== "lfs" && filters.some((key) => key.startsWith(`filter.${name}.`)))
    .map(([path]) => ({ path, reason: leftOut.filtered }));
}

/** `git add -A` also undoes a submodule's move that was made only in the index. */
function gitlinks({ listing, changes }: WorkspaceState): Omission[] {
  const changed = byPath(changes);
  return listing.modified
    .filter(({ path, from, to }) => from.mode === GITLINK && to.mode === GITLINK && !changed.has(path))
    .map(({ path }) => ({ path: `${path}/`, reason: leftOut.movedInIndex }));
}

/** Lists files whose state on disk differs from what git was told, so that the commit can follow only one. */
export async function overridden(view: View, state: WorkspaceState): Promise<Omission[]> {
  return [
    ...(await overlooked(view, state)),
    ...modes(state),
    ...(await conflicts(view, state)),
    ...filtered(state),
    ...gitlinks(state),
  ];
}
