import type { Readable } from "node:stream";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { supplementParts as parts, submoduleFields } from "../../core/contracts/boxes/supplement.ts";
import { quoted } from "../../core/formats/shell.ts";
import type { Progress } from "../kind.ts";
import { succeed } from "../shell.ts";
import { lfsAlias, lfsFilters } from "./lfs-filters.ts";
import type { Workspace } from "./work/view.ts";

// These scripts also run in a project's own image, so they use nothing but sh, coreutils, grep and git.

/** What a workspace holds. */
export type Revision = Pick<BoxSpec, "commit" | "supplement">;

/** Lets `git diff main`, `git diff origin/main` and `git diff origin/HEAD` work. A failure is harmless. */
const nameBaseFunction = `name_base() {
  [ -z "$1" ] || {
    echo "update refs/remotes/origin/$1 $2"
    [ "$1" = work ] || echo "update refs/heads/$1 $2"
  } | git -c core.hooksPath=/dev/null update-ref --stdin 2>/dev/null || :
  [ -z "$1" ] || git -c core.hooksPath=/dev/null symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$1" 2>/dev/null || :
}`;

/** Each of these works on the repository in the current folder. */
const functions = `
stored() { git --git-dir="$store" "$@"; }
has() { [ -n "$1" ] && stored cat-file -e "$1:$2" 2>/dev/null; }
part() { ! has "$1" "$2" || stored cat-file blob "$1:$2"; }

# Refs that setup made are loose, so they stay. Git sorts and peels a file that has no header.
replace_refs() {
  file=$(git rev-parse --git-dir)/packed-refs
  { [ ! -f "$file" ] || grep -v -e '^[#^]' -e ' refs/tags/' -e " $1" "$file" || :; cat; } >"$file.new"
  mv "$file.new" "$file"
}

provide_lfs() {
  has "$new" "${parts.lfs}/$1" || return 0
  objects=$(git rev-parse --absolute-git-dir)/lfs/objects
  mkdir -p "$objects"
  (cd "$objects"; export GIT_INDEX_FILE="$store/lfs-index" GIT_WORK_TREE="$objects"
    stored read-tree "$new:${parts.lfs}/$1"
    stored ls-files --deleted | stored checkout-index --stdin)
  git config filter.lfs.required true
  if command -v git-lfs >/dev/null; then
    git config filter.lfs.clean 'git-lfs clean -- %f'
    git config filter.lfs.smudge 'git-lfs smudge -- %f'
    git config filter.lfs.process 'git-lfs filter-process'
    git config lfs.url "file://$store"
    git config lfs.skipdownloaderrors true
  else
    git config filter.lfs.clean ${quoted(lfsFilters.clean)}
    git config filter.lfs.smudge ${quoted(lfsFilters.smudge)}
    git config alias.lfs ${quoted(lfsAlias)}
  fi
}

# Git rewrites only the files that differ, although other attributes may give any file another form.
move_to() {
  target=$1; shift
  switch() { git -c core.hooksPath=/dev/null -c submodule.recurse=false checkout -q "$@" </dev/null; }
  if git rev-parse -q --verify HEAD >/dev/null &&
    ! git diff-tree --quiet -r HEAD "$target" -- '*.gitattributes' .lfsconfig; then
    git ls-files -z --stage >"$store/entries"
    git update-index -z --index-info <"$store/entries"
  elif said=$(switch "$@" "$target" 2>&1); then echo "$said" >&2; return
  fi
  switch -f "$@" "$target"
  overwritten=yes
}
`;

const eachSubmodule = (file: string, body: string): string =>
  `while IFS='\t' read -r ${submoduleFields.join(" ")}; do${body}\ndone <"$store/${file}"`;

const removeSubmodules = `
part "$old" ${parts.submodules} >"$store/old-submodules"
part "$new" ${parts.submodules} >"$store/submodules"
${eachSubmodule(
  "old-submodules",
  `
  grep -qF "\t$path\t$gitDir\t" "$store/submodules" && continue
  [ ! -d "./$path" ] || { rm -rf "./$path"; mkdir "./$path"; }
  rm -rf "$gitDir"
  git -C "./$parent" config --remove-section "submodule.$name" 2>/dev/null || :
  overwritten=yes`,
)}`;

/** A submodule's remote is a repository in the store, so fetching from it needs no network. */
const checkOutSubmodules = eachSubmodule(
  "submodules",
  `
  cd "$tree"
  origin=$store/remotes/$gitDir.git
  mkdir -p "./$path" "$origin/refs" "$origin/objects/info"
  # Where case is ignored, a link whose name differs only in that could lead into a git directory.
  case $(cd "./$path" && pwd -P)/ in "$(pwd -P)"/.git/*) continue ;; "$(pwd -P)"/?*) ;; *) continue ;; esac
  echo "$store/objects" >"$origin/objects/info/alternates"
  echo "ref: refs/heads/$branch" >"$origin/HEAD"
  part "$new" "${parts.refs}/$number" >"$origin/packed-refs"
  git -C "./$parent" config "submodule.$name.url" "$origin"
  git -C "./$parent" config "submodule.$name.active" true
  if [ ! -f "$gitDir/HEAD" ]; then
    git init -q --bare "$gitDir"
    echo "$store/objects" >"$gitDir/objects/info/alternates"
    git config -f "$gitDir/config" core.bare false
    git config -f "$gitDir/config" core.worktree "$toPath"
    git config -f "$gitDir/config" protocol.file.allow always
    git config -f "$gitDir/config" remote.origin.fetch '+refs/heads/*:refs/remotes/origin/*'
  fi
  git config -f "$gitDir/config" remote.origin.url "$origin"
  echo "gitdir: $toGitDir" >"./$path/.git"
  cd "./$path"
  { git --git-dir="$origin" for-each-ref --format='%(objectname) refs/remotes/origin/%(refname:lstrip=2)' refs/heads
    grep ' refs/tags/' "$origin/packed-refs" || :
  } | replace_refs refs/remotes/origin/
  git symbolic-ref refs/remotes/origin/HEAD "refs/remotes/origin/$branch"
  provide_lfs "$number"
  move_to "$commit" --detach`,
);

const checkOutScript = `
set -e
cd "$1"
tree=$1 store=$2 new=$7 overwritten=
${functions}
if [ ! -d .git ]; then
  git init -q
  mkdir -p "$store/refs" "$store/objects/pack"
  cp .git/HEAD .git/config "$store"
  echo "$store/objects" >.git/objects/info/alternates
  # The repository is its own remote, so that a script's git fetch succeeds and finds nothing new.
  git config remote.origin.url .
  git config remote.origin.fetch '+refs/remotes/origin/*:refs/remotes/origin/*'
  git config remote.origin.pushurl a-box-cannot-push
fi
[ -z "$4" ] || stored index-pack --stdin >/dev/null
old=; [ ! -f "$store/supplement" ] || read -r old <"$store/supplement"
if [ "$old" != "$new" ]; then
  ! has "$new" ${parts.tags} || part "$new" ${parts.tags} | stored index-pack --stdin >/dev/null
  part "$new" ${parts.refs}/0 | replace_refs refs/tags/
  provide_lfs 0
  ${removeSubmodules}
fi
move_to "$3" -B work
cp -p .git/index "$store/index"
${nameBaseFunction}
name_base "$5" "$6"
if [ "$old" != "$new" ]; then
  ${checkOutSubmodules}
  echo "$new" >"$store/supplement"
fi
printf %s "$overwritten"
part "$new" ${parts.notes} >&2
`;

/**
 * Moves the workspace to a commit and its supplement, whose objects are in the store or in `pack`. What an earlier
 * `setup` changed is kept where it can be. Returns true if it had to be overwritten.
 */
export async function checkOut(
  { shell, tree, store }: Workspace,
  { commit, supplement = "", baseBranch = "", base = "" }: Revision & Partial<BoxSpec>,
  { log }: Pick<Progress, "log">,
  pack?: Readable,
): Promise<boolean> {
  const args = [tree, store, commit, pack ? "pack" : "", baseBranch, base, supplement];
  const result = await shell(checkOutScript, args, pack);
  const overwritten = succeed(result, `check out ${commit}`).length > 0;
  // This has the supplement's notes, and git's warnings, such as that the image cannot convert an encoding.
  if (result.stderr) log(`${result.stderr}\n`);
  return overwritten;
}

/** Creates the base branch's refs in a workspace that needs no `checkOut`, which also creates them. */
export async function nameBase({ shell, tree }: Workspace, { baseBranch, base }: BoxSpec): Promise<void> {
  if (baseBranch)
    await shell(`${nameBaseFunction}; cd "$1" && name_base "$2" "$3"`, [tree, baseBranch, base]);
}

const warmUpScript = `
cd "$1" || exit
[ -z "$3" ] || git --git-dir="$2" index-pack --stdin >/dev/null || exit
git -c core.hooksPath=/dev/null -c core.fsmonitor= update-index -q --ignore-submodules --refresh </dev/null || :
`;

/**
 * Does ahead what `checkOut` would take long for, and changes no file of the workspace. It stores the objects in `pack`,
 * and has git read the files once, since a container's are copies that its index does not recognize.
 */
export async function warmUp({ shell, tree, store }: Workspace, pack?: Readable): Promise<void> {
  succeed(await shell(warmUpScript, [tree, store, pack ? "pack" : ""], pack), "take in the base's commits");
}

const refreshScript = `
store=$2
refresh() { [ ! -d "$1/lfs/objects" ] || git -C "./$2" -c core.hooksPath=/dev/null update-index -q --refresh </dev/null; }
cd "$1" && refresh .git .
${eachSubmodule("submodules", ' refresh "$gitDir" "$path"')}
`;

/**
 * A container's files are copies of its prepared base's, so git would read all those in Git LFS at each look. This has it
 * do so once. A failure is harmless.
 */
export async function refreshIndexes({ shell, tree, store }: Workspace): Promise<void> {
  await shell(refreshScript, [tree, store]);
}
