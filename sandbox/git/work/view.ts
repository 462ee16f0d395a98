import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { Refusal } from "../../../core/contracts/refusal.ts";
import { quoted } from "../../../core/formats/shell.ts";
import { type OutputSink, type Shell, succeed } from "../../shell.ts";
import { lfsFilters } from "../lfs-filters.ts";
import { linesIn, word } from "./entries.ts";

/**
 * A box's code. `tree` is the clone that commands work in. It borrows its objects from `store`, a git
 * directory that they are not given. Their HOME is the folder `home` beside the store.
 */
export interface Workspace {
  shell: Shell;
  tree: string;
  store: string;
}

const workspaceGone = 44;
const LARGEST_READ_BYTES = 8 * 1024 * 1024;

/** Whether git ran out of disk, memory or processes, in which case another try may succeed. */
export const isShortage = (said: string): boolean =>
  /No space left|quota exceeded|out of memory|^Killed$|cannot fork|unable to create thread/im.test(said);

const enter = (folder: string): string => `set -e
store=$2 scratch=$3
[ -d "$store" ] && cd "$1" || exit ${workspaceGone}
cd ${word(folder)}
export LC_ALL=C GIT_DIR="$4" GIT_WORK_TREE="$PWD" GIT_OBJECT_DIRECTORY="$scratch/objects" GIT_NO_REPLACE_OBJECTS=1
`;

/** These git settings only say which files count, and in which form. None of them names a program. */
const honoured = [
  "excludesfile",
  "attributesfile",
  "autocrlf",
  "eol",
  "filemode",
  "symlinks",
  "ignorecase",
  "precomposeunicode",
]
  .map((name) => `core.${name}`)
  .join("|");

/** Quotes a value for a git config file, and that for the shell. */
const inConfig = (value: string): string => quoted(JSON.stringify(value));

/** Large files are streamed, which keeps git within the box's memory. */
const ownDirectory = String.raw`
mkdir -p "$GIT_DIR/info" "$scratch/objects/info"
echo "$store/objects" >>"$scratch/objects/info/alternates"
take() { [ ! -f "$1" ] || cp -p "$1" "$GIT_DIR/$2"; }
printf '[core]\nhooksPath=/dev/null\nfsmonitor=\nbigFileThreshold=16m\n' >"$GIT_DIR/config"
printf '[filter "lfs"]\nrequired\nclean=%s\n' ${inConfig(lfsFilters.measuring)} >>"$GIT_DIR/config"
echo 'ref: refs/heads/none' >"$GIT_DIR/HEAD"
`;

/** The index is copied with its mtime, so that git still notices a file that changed within a second of being added. */
const borrowState = (gitDir: string, fallback: string): string => String.raw`
home=$store/../home
xdg=$XDG_CONFIG_HOME; [ -n "$xdg" ] || xdg=$home/.config
take "$xdg/git/ignore" global-ignore; take "$xdg/git/attributes" global-attributes
if theirs=$(git rev-parse --resolve-git-dir .git 2>/dev/null); then
  theirs=$(cd "$theirs" && pwd -P); common=$theirs
  [ ! -f "$theirs/commondir" ] || common=$(cd "$theirs" && cd "$(cat commondir)" && pwd -P)
  ln -s "$common" "$GIT_DIR/theirs"
  ln -s "$common/refs" "$common/packed-refs" "$common/shallow" "$GIT_DIR"
  echo "$GIT_DIR/theirs/objects" >>"$scratch/objects/info/alternates"
  take "$theirs/HEAD" HEAD; take "$theirs/index" index
  for part in "$theirs"/sharedindex.*; do take "$part" ""; done
  take "$common/info/exclude" info; take "$common/info/attributes" info
else
  theirs=$store
  ${fallback}
fi
note() { printf '[core]\n%s=%s\n' "$1" "$2" >>"$GIT_DIR/config"; }
note excludesFile ${inConfig(`${gitDir}/global-ignore`)}; note attributesFile ${inConfig(`${gitDir}/global-attributes`)}
(unset GIT_CONFIG_NOSYSTEM
  HOME=$home GIT_DIR=$theirs git config --path --get-regexp '^(${honoured}|filter\..*\.(clean|process))$' || [ $? = 1 ]
) >"$GIT_DIR/their-config"
while read -r key value; do
  case $key in
    ${honoured}) case $value in
      "") note "${"$"}{key#core.}" true ;;
      *[!a-z]*) git config --add "$key" "$value" ;;
      *) note "${"$"}{key#core.}" "$value" ;;
    esac ;;
    filter.*) echo "$key" ;;
  esac
done <"$GIT_DIR/their-config"
`;

/** Ignores the agent's `.git`, and uses the index as `setup` left it. */
const diskAlone = 'mkdir "$GIT_DIR/refs"; take "$store/index" index';

/**
 * One working tree in a box, seen through a git directory that the factory made. That directory copies the index, refs
 * and ignore rules of the tree's `.git`, but none of its hooks, filters or other configuration. So git answers as it
 * would answer the agent, and runs nothing that the agent chose. Its one filter is the factory's own, for Git LFS.
 * The scripts also run in a project's own image, so they
 * use nothing but sh, coreutils and git.
 */
export class View {
  private readonly gitDir: string;

  /** `folder` ends in a slash. Views with one `scratch` folder share their objects. */
  constructor(
    private readonly workspace: Workspace,
    private readonly folder: string,
    private readonly scratch: string,
  ) {
    this.gitDir = `${scratch}/${randomUUID()}`;
  }

  /** Opens another working tree, given its path from this one. */
  of(folder: string): View {
    return new View(this.workspace, folder.startsWith("/") ? folder : this.folder + folder, this.scratch);
  }

  /** Returns the script that has to run first. It prints the config keys that define filters. */
  opening(withAgentsGit: boolean): string {
    const without = this.folder === "./" ? diskAlone : 'mkdir "$GIT_DIR/refs"';
    return ownDirectory + (withAgentsGit ? borrowState(this.gitDir, without) : without);
  }

  async run(script: string, input = "", stdout?: OutputSink): Promise<Buffer> {
    const { shell, tree, store } = this.workspace;
    const stdin = Readable.from([Buffer.from(input, "latin1")]);
    const result = await shell(
      enter(this.folder) + script,
      [tree, store, this.scratch, this.gitDir],
      stdin,
      stdout,
    );
    if (result.code === workspaceGone) {
      throw new Refusal("not_found", "The box's workspace is gone.", "Run the pass again.");
    }
    // These statuses mean that the files are at fault, so a retry would fail again.
    const lasting = result.code !== null && [1, 2, 128].includes(result.code);
    if (lasting && !isShortage(result.stderr)) {
      throw new Refusal(
        "conflict",
        `Git could not commit the work in the box: ${result.stderr}`,
        "Run the pass again.",
      );
    }
    return succeed(result, "read the workspace");
  }

  /** Runs scripts in order and returns each one's output. They share a shell, since entering a container is slow. */
  async each(scripts: string[], input?: string): Promise<string[]> {
    if (scripts.length === 0) return [];
    const boundary = randomUUID();
    const output = await this.run(scripts.join(`\nprintf ${boundary}\n`), input);
    return output.toString("latin1").split(boundary);
  }

  /** Like `each`, but with named scripts and named results. */
  async ask<K extends string>(scripts: Record<K, string>, input?: string): Promise<Record<K, string>> {
    const outputs = await this.each(Object.values(scripts), input);
    return Object.fromEntries(Object.keys(scripts).map((name, at) => [name, outputs[at]])) as Record<
      K,
      string
    >;
  }

  /** Reads these blobs, and skips those that are binary or huge. */
  async texts(ids: string[], largest = LARGEST_READ_BYTES): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    if (ids.length === 0) return texts;
    const { sizes } = await this.ask({ sizes: "git cat-file --batch-check" }, [...new Set(ids)].join("\n"));
    let room = 8 * LARGEST_READ_BYTES;
    const wanted = linesIn(sizes).flatMap((line) => {
      const [id = "", type, size] = line.split(" ");
      if (type !== "blob" || Number(size) > Math.min(room, largest)) return [];
      room -= Number(size);
      return [{ id, header: line.length + 1, size: Number(size) }];
    });
    const { all } = await this.ask({ all: "git cat-file --batch" }, wanted.map(({ id }) => id).join("\n"));
    let at = 0;
    for (const { id, header, size } of wanted) {
      const text = all.slice(at + header, at + header + size);
      if (!text.includes("\0")) texts.set(id, text);
      at += header + size + 1;
    }
    return texts;
  }
}

/** Calls `use` with a view, and then removes all that the view wrote. */
export async function withView<T>(workspace: Workspace, use: (view: View) => Promise<T>): Promise<T> {
  const scratch = `${workspace.store}/scratch.${randomUUID()}`;
  try {
    return await use(new View(workspace, "./", scratch));
  } finally {
    await workspace.shell('rm -rf "$1"', [scratch]);
  }
}

/** If git cannot read a repository's own `.git`, the files on disk still count. */
export const orDiskAlone = <T>(use: (withAgentsGit: boolean) => Promise<T>): Promise<T> =>
  use(true).catch((error: unknown) => {
    if (error instanceof Refusal && error.code === "conflict") return use(false);
    throw error;
  });
