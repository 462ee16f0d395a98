/**
 * The script that stands between the sandbox and a program, so that the program outlives the sandbox.
 * Its arguments are the run's folder (which holds `stdin` and gets `exit`), the files for standard output
 * and error, and the program. `endLeftovers` is the shell command that kills what the program left behind.
 *
 * - It waits for a line from the sandbox, which records the launch first. If the sandbox dies before
 *   that, the program certainly never ran.
 * - Output goes through pipes, because `echo > /dev/stderr` would truncate a file. Should a leftover
 *   process hold them open, they get one second to drain.
 * - It survives a program's `kill 0`, and sets no variable, which might be one of the program's.
 */
export function wrapperScript(endLeftovers: string): string {
  return `
read -r _ || exit
umask 022
exec </dev/null >/dev/null 2>&1
trap '' HUP INT TERM
append() { PATH=$PATH:/usr/bin:/bin; exec cat >>"$1"; }
{
  {
    trap : HUP INT TERM
    (
      trap : HUP INT TERM
      (exec <"$1/stdin" 2>&3 3>&-; shift 3; exec "$@")
      echo $? >"$1/exit"
    )
    (exec >/dev/null 3>&-; PATH=$PATH:/usr/bin:/bin; sleep 1; ${endLeftovers}) &
  } | (exec 3>&-; append "$2")
} 3>&1 | append "$3"
${endLeftovers}
`;
}

/** Parses a run's `exit` file. Returns null if it is missing or was only partly written. */
export function parseExitStatus(text: string | null): number | null {
  return text && /^\d{1,3}\n$/.test(text) ? Number(text) : null;
}
