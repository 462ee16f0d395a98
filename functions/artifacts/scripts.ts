import { shellWord } from "../../core/formats/shell.ts";
import { fixedPart } from "../../core/policy/artifacts/choice.ts";
import type { Listed } from "../../core/policy/artifacts/listing.ts";
import { globOf } from "../../core/policy/paths.ts";

// These scripts run in a project's own image, so they use nothing but sh, and coreutils, BusyBox's or BSD's.

/** `status` prints what `readStatus` reads, and `identity` the part of it that `Listed.identity` holds. */
const prelude = [
  "export PATH=/usr/bin:/bin:$PATH LC_ALL=C TZ=UTC0",
  "if stat -c %i . >/dev/null 2>&1; then as=-c head='%f|%h|%y|%w' id='%i|%s|%z'; else as=-f head='%Xp|%l|%Fm|%FB' id='%i|%z|%Fc'; fi",
  "name=%n; [ $as = -c ] || name=%N",
  'status() { stat $as "$head|$id|$name" "$@"; }',
  'identity() { stat $as "$id" "$@"; }',
  `changed() { stat $as "\${id##*|}" "$@"; }`,
].join("; ");

const markOf = (key: string): string => `./.git/gate-start-${key}`;

/**
 * Notes when a gate begins, by the clock of the box's own disk. That clock moves in steps, so this waits for the next
 * one: whatever the gate writes is then later than the mark, and nothing else is. It cannot fail.
 */
export function markStart(key: string): string {
  const [mark, now] = [markOf(key), `${markOf(key)}-now`];
  const isLater = `touch ${now} && [ "$(changed ${now})" != "$(changed ${mark})" ]`;
  return `(${prelude}; touch ${mark} && changed ${mark} || exit; tries=0; until ${isLater} || [ $((tries += 1)) -gt 300 ]; do sleep 0.01 || sleep 1; done) >/dev/null 2>&1 || :`;
}

/** A pattern for `case` that matches at least what the glob does. Outside ASCII, one text has several spellings. */
const widened = (glob: string): string =>
  `./${glob
    .replace(/\{.*\}|\[.*\]|\w?[^ -~]+|[?[{]/gs, "*")
    .replace(/\*+\/?/g, "*")
    .replace(/[^\w*/.-]/g, "\\$&")}`;

const anyOf = (globs: string[]): string => [...new Set(globs.map(widened))].join("|");
const andBelow = (glob: string): string[] => (glob === "" ? ["*"] : [glob, `${glob}/*`]);
const andAbove = (path: string): string[] =>
  path.split("/").map((_, index, parts) => parts.slice(0, index + 1).join("/"));

/**
 * Lists what may match, and follows no link. Each record ends with a NUL, and its first letter says what it is:
 *
 * - `S`: the status of the mark, which comes first
 * - `F`: the statuses of some files, one a line
 * - `N`: a path with a line break in it
 * - `U`: a folder that cannot be read
 * - `E`: the end
 */
export function listScript(key: string, patterns: string[], mostBytes: number): string {
  const fixed = patterns.map(fixedPart);
  return `${prelude}
exec 2>/dev/null
flush() { [ $# = 0 ] || { printf F; status "$@"; printf '\\0'; }; }
is_wanted() { case $file in ${anyOf(patterns.map(globOf).flatMap(andBelow))}) ;; *) return 1;; esac; }
is_on_the_way() { case $file in ${anyOf([...fixed.flatMap(andBelow), ...fixed.flatMap(andAbove)])}) ;; *) return 1;; esac; }
walk() {
  [ -r "$1" ] && [ -x "$1" ] || { printf 'U%s\\0' "$1"; return; }
  folder=$1; shift
  for file in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do
    case $file in */.[Gg][Ii][Tt]) continue;; esac
    if [ -d "$file" ]; then
      is_on_the_way || continue
      [ -L "$file" ] || { walk "$file"; continue; }
    else
      is_wanted && { [ -e "$file" ] || [ -L "$file" ]; } || continue
    fi
    case $file in *'
'*) printf 'N%s\\0' "$file"; continue;; esac
    set -- "$@" "$file"
    [ $# -lt 100 ] || { flush "$@"; set --; }
  done
  flush "$@"
}
{ printf S; status ${markOf(key)}; printf '\\0'; walk .; printf 'E\\0'; } | head -c ${mostBytes}`;
}

/** What stands before and after each file in the output of `readScript`. */
export const signs = { sent: "+", refused: "-", end: "\0end\0" };

/**
 * Prints each file, if it is still the one that was listed. The script enters the file's folder and opens the file
 * before it checks either, so a link that is swapped in at any moment is noticed.
 */
export function readScript(files: Listed[]): string {
  const sends = files.map(({ path, size, identity }) => {
    const [folder, name] = [`/${path}`.replace(/\/[^/]*$/, ""), `./${path.split("/").at(-1)}`];
    return `(send ${[folder, name, identity, String(size)].map((it) => shellWord(it)).join(" ")}) </dev/null || printf %s ${signs.refused}`;
  });
  return `${prelude}
exec 2>/dev/null
root=$(pwd -P)
send() {
  cd -P ".$1" && [ "$(pwd -P)" = "$root$1" ] && [ -f "$2" ] && [ ! -L "$2" ] || exit
  { [ "$(identity -L /dev/fd/3)" = "$3" ] && [ "$(identity "$2")" = "$3" ] || exit
    printf %s ${signs.sent}; [ "$4" = 0 ] || head -c "$4" <&3; printf '${signs.end.replaceAll("\0", "\\0")}'
  } 3<"$2"
}
${sends.join("\n")}
`;
}
