import { POINTER_BYTES, POINTER_HEAD } from "../../core/formats/lfs-pointer.ts";

// Git LFS's two filters in shell, since an image need not have git-lfs. They run for every file, so they start as few
// programs as they can.

/** Sets `oid` to the SHA-256 of the file `$file`. macOS has only the second program. */
export const checksum = `oid=$(sha256sum <"$file" 2>/dev/null || shasum -a 256 <"$file"); oid=\${oid%% *}`;

const measure = 'size=$(($(wc -c <"$file")))';
const isPointer = `[ $size -lt ${POINTER_BYTES} ] && read -r line <"$file" && [ "\${line%%spec/v1*}spec/v1" = "${POINTER_HEAD}" ]`;
const locate = `rest=\${oid#??}; folder=$lfs/objects/\${oid%"$rest"}/\${rest%"\${rest#??}"}`;

const receive = [
  "if [ -d .git ]; then lfs=.git/lfs; else lfs=$(git rev-parse --git-common-dir)/lfs; fi",
  '[ -d "$lfs/tmp" ] || mkdir -p "$lfs/tmp"',
  "file=$lfs/tmp/$$",
  `trap 'rm -f "$file"' EXIT`,
  'cat >"$file"',
];

const printPointer = [
  measure,
  `if [ $size = 0 ] || { ${isPointer}; }; then cat <"$file"; exit; fi`,
  checksum,
  `echo "${POINTER_HEAD}"; echo "oid sha256:$oid"; echo "size $size"`,
];

/** In a filter's command, a percent sign has a meaning of its own. */
const filter = (steps: string[]): string => ["set -e", ...steps].join("; ").replaceAll("%", "%%");

export const lfsFilters = {
  clean: filter([
    ...receive,
    ...printPointer,
    locate,
    '[ -f "$folder/$oid" ] || { mkdir -p "$folder"; mv "$file" "$folder/$oid"; }',
  ]),
  /** A pointer whose object is not there stays a pointer, and so does one with conflict markers. */
  smudge: filter([
    ...receive,
    measure,
    "oid=none",
    `if ${isPointer}; then while IFS=: read -r key value; do case $key in "<<<<<<< "*) break ;; "oid sha256") oid=\${value%%[!0-9a-f]*} ;; esac; done <"$file"; fi`,
    locate,
    'if [ -f "$folder/$oid" ]; then cat "$folder/$oid"; else cat "$file"; fi',
  ]),
  /** A clean filter that stores nothing. It reads the file on disk, and not its input. */
  measuring: `file=%f; ${filter(printPointer)}`,
};

/** Stands in for `git lfs`. The commands that a `setup` uses to get the files have nothing left to do. */
export const lfsAlias =
  '!f() { case $1 in install | fetch | pull | checkout) ;; *) echo "git-lfs: command not found" >&2; exit 127 ;; esac; }; f';
