import type { Readable } from "node:stream";
import { limits } from "../../../core/contracts/limits.ts";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { leftOut, type Omission, type WorkNotes, workMessage } from "../../../core/formats/work-notes.ts";
import { spool } from "../../spool.ts";
import {
  asIndexInfo,
  byPath,
  type Change,
  changesIn,
  diff,
  GITLINK,
  isAbsent,
  linesIn,
  namesIn,
  placeOf,
  readable,
  sameEntry,
} from "./entries.ts";
import { withLfsContent } from "./lfs.ts";
import { flattenNew, inspectNested, nestedOmissions } from "./nested.ts";
import { filtersOf, overridden, stagedFromSetup } from "./overridden.ts";
import { findOversized } from "./oversize.ts";
import { preparationOf, preparationScripts, trackedIgnoredScript, withoutInstalled } from "./preparation.ts";
import { withoutSetup } from "./setup-lines.ts";
import { addAll, listingOf, listingScripts, without } from "./snapshot.ts";
import { findStrays, type Stray, strayScripts, worktreesIn } from "./strays.ts";
import { findSwallowed } from "./swallowed.ts";
import type { View } from "./view.ts";

interface Work extends WorkNotes {
  /** The changes, relative to the box's commit. */
  changes: Change[];
}

const omissionsOf = (changes: Change[], reason: string): Omission[] =>
  changes.map(({ path, from, to }) => ({ path, reason, ...(!isAbsent(from) && { blob: to.id }) }));

/** Returns the changes of stray work that can be applied to the workspace without undoing anything there. */
const fittingPart = ({ changes }: Stray): Change[] =>
  changes.filter(({ from, to, now }) => sameEntry(from, now) && to.mode !== GITLINK);

function reignoredIn(ignored: string[], setup: Change[]): string[] {
  const places = new Set(ignored);
  return [...new Set(setup.flatMap(({ path }) => placeOf(path, places) ?? []))];
}

/** Finds what `git add -A` would add, without the changes of `setup`, and lists what is known to be left out. */
async function gather(view: View, commit: string, withAgentsGit: boolean): Promise<Work> {
  const opened = await view.ask({
    filters: view.opening(withAgentsGit),
    ...listingScripts,
    ...strayScripts,
    ...preparationScripts(commit),
  });
  const preparation = preparationOf(opened);
  const apart = new Set([...preparation.repositories, ...worktreesIn(opened)]);
  const listed = await without(view, listingOf(opened), (path) => !!placeOf(path, apart));
  const uninstalled = await withoutInstalled(view, listed, preparation);
  const { listing, submodules, omissions } = await flattenNew(view, uninstalled.listing, preparation.tree);
  const reading = { own: diff(preparation.tree, '"$tree"'), trackedIgnored: trackedIgnoredScript };
  const added = await addAll(view, listing, { ...reading, setup: diff(commit, preparation.tree) });
  const setup = changesIn(added.answers.setup);
  let answers: Record<keyof typeof reading, string> = added.answers;
  let own = await withoutSetup(view, changesIn(answers.own), setup);

  const state = { head: listing.head ?? commit, commit, tree: added.tree, preparation, setup };
  const strays = await findStrays(view, opened, state);
  // The box is about to be removed. If the workspace is unchanged, stray work is all that the pass made.
  const rescued = own.changes.length === 0 ? strays.find((it) => fittingPart(it).length > 0) : undefined;
  if (rescued) {
    const laid = "git update-index -z --index-info; tree=$(git write-tree)";
    answers = await view.ask({ laid, ...reading }, asIndexInfo(fittingPart(rescued)));
    own = await withoutSetup(view, changesIn(answers.own), setup);
  }
  const wanted = await filtersOf(view, own.changes);
  const inLfs = new Set([...wanted].flatMap(([path, filter]) => (filter === "lfs" ? [path] : [])));
  const changes = await withLfsContent(view, own.changes, inLfs);
  const taken = byPath(rescued ? fittingPart(rescued) : []);
  const nested = await inspectNested(view, [...submodules, ...preparation.repositories]);
  const ignored = new Set(namesIn(answers.trackedIgnored));
  const deleted = byPath(changes.filter(({ to }) => isAbsent(to)));
  const moved = new Set(preparation.trackedIgnored.map((path) => deleted.get(path)?.from.id));
  const staged = stagedFromSetup({ listing, setup, changes });
  const named = (paths: string[], reason: string): Omission[] => paths.map((path) => ({ path, reason }));

  return {
    changes,
    incomplete: rescued !== undefined,
    omissions: [
      ...named([...taken.keys()], leftOut.rescued(rescued?.where ?? "")),
      ...strays.flatMap(({ where, changes }) => {
        const lacking = changes.filter(({ path, to }) => taken.get(path)?.to.id !== to.id);
        return omissionsOf(lacking, leftOut.elsewhere(where));
      }),
      ...uninstalled.omissions,
      ...own.omissions,
      // If there is no other work, the staged files are what the agent meant to deliver.
      ...named(changes.length === 0 ? staged : [], leftOut.installed),
      ...omissions,
      ...nestedOmissions(nested, preparation.nested),
      ...named([...added.refused, ...listing.unreadable], leftOut.refused),
      ...named(await findSwallowed(view, listing, preparation, changes), leftOut.swallowed),
      ...(await overridden(view, { listing, setup, changes, wanted, filters: linesIn(opened.filters) })),
      ...named(withAgentsGit ? [] : [".git"], leftOut.brokenRepository),
    ],
    forced: changes
      .filter(({ path, from, to }) => isAbsent(from) && ignored.has(path) && !moved.has(to.id))
      .map(({ path }) => path),
    staged,
    unignored: preparation.trackedIgnored.filter((path) => !ignored.has(path)),
    reignored: reignoredIn(listing.ignored, setup),
  };
}

/** Returns null if the bundle is over the size limit. */
function bundleOf(view: View, commit: string, folder: string, work: Work): Promise<Readable | null> {
  const message = workMessage({
    incomplete: work.incomplete,
    omissions: work.omissions.map((omission) => ({ ...omission, path: readable(omission.path) })),
    forced: work.forced.map(readable),
    staged: work.staged.map(readable),
    unignored: work.unignored.map(readable),
    reignored: work.reignored.map(readable),
  });
  const script = String.raw`export GIT_INDEX_FILE="$GIT_DIR/work"
read -r message
git read-tree ${commit}
git update-index -z --index-info
work=$(printf '%b' "$message" | git commit-tree -p ${commit} "$(git write-tree)")
printf '# v2 git bundle\n-%s \n%s refs/heads/work\n\n' ${commit} "$work"
printf '%s\n^%s\n' "$work" ${commit} | git pack-objects -q --revs --thin --stdout`;
  const input = `${Buffer.from(message).toString("latin1").replaceAll("\\", "\\\\").replaceAll("\n", "\\n")}\n${asIndexInfo(work.changes)}`;
  return spool(folder, limits.workBytes, (write) => view.run(script, input, write));
}

export async function collect(
  view: View,
  commit: string,
  folder: string,
  withAgentsGit: boolean,
): Promise<Readable | null> {
  const work = await gather(view, commit, withAgentsGit);
  if (work.changes.length + work.omissions.length === 0) return null;
  const whole = await bundleOf(view, commit, folder, work);
  if (whole) return whole;

  const oversized = await findOversized(view, commit, work.changes);
  const rest = await bundleOf(view, commit, folder, {
    ...work,
    incomplete: true,
    changes: work.changes.filter(({ path }) => !placeOf(path, oversized)),
    forced: work.forced.filter((path) => !placeOf(path, oversized)),
    omissions: [...[...oversized].map((path) => ({ path, reason: leftOut.oversized })), ...work.omissions],
  });
  if (rest) return rest;
  throw new Refusal(
    "too_large",
    `The changes in the box are over the limit of ${limits.workBytes / 1024 / 1024} MB.`,
    "List build output and downloads in .gitignore, and keep large files out of the repository.",
  );
}
