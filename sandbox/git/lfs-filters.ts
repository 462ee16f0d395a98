import { POINTER_BYTES, POINTER_HEAD } from "../../core/formats/lfs-pointer.ts";

// Git LFS's two filters in shell, since an image need not have git-lfs. They go into git's configuration, where a
// percent sign has a meaning of its own.

const isPointer = `[ $size -lt ${POINTER_BYTES} ] && [ "$(head -c ${POINTER_HEAD.length} <"$file" | tr -d '\\000')" = "${POINTER_HEAD}" ]`;
const measure = 'size=$(($(wc -c <"$file")))';
const locate = "object=$lfs/objects/$(echo $oid | cut -c 1-2)/$(echo $oid | cut -c 3-4)/$oid";
const receive = `lfs=$(git rev-parse --git-common-dir)/lfs; mkdir -p "$lfs/tmp"; file=$lfs/tmp/$$; trap 'rm -f "$file"' EXIT; cat >"$file"`;

/** Prints the SHA-256 of the file `$file`. macOS has only the second program. */
export const checksum = '{ sha256sum 2>/dev/null || shasum -a 256; } <"$file" | cut -c 1-64';

const printPointer = `${measure}; if [ $size = 0 ] || { ${isPointer}; }; then cat <"$file"; exit; fi; oid=$(${checksum}); [ -n "$oid" ]; echo "${POINTER_HEAD}"; echo "oid sha256:$oid"; echo "size $size"`;

export const lfsFilters = {
  clean: `set -e; ${receive}; ${printPointer}; ${locate}; mkdir -p "$(dirname "$object")"; mv "$file" "$object"`,
  /** A pointer whose object is not there stays a pointer. */
  smudge: `set -e; ${receive}; ${measure}; oid=none; if ${isPointer}; then oid=$(tr -d '\\r' <"$file" | grep '^oid sha256:' | cut -c 12-); fi; ${locate}; if [ -f "$object" ]; then cat "$object"; else cat "$file"; fi`,
  /** A clean filter that stores nothing. It reads the file on disk, and not its input. */
  measuring: `set -e; file=%f; ${printPointer}`,
};

/** Stands in for `git lfs`. The commands that a `setup` uses to get the files have nothing left to do. */
export const lfsAlias =
  '!f() { case $1 in install | fetch | pull | checkout) ;; *) echo "git-lfs: command not found" >&2; exit 127 ;; esac; }; f';

export const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;
