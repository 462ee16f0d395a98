// A run's handle is its wrapper's process id and start time, since ids repeat in a restarted container.

/** Shell: `identify PID` sets `handle`. */
export const identifyFunction = `identify() { read -r stat <"/proc/$1/stat" && set -- $stat && handle="$1 \${22}"; }`;

/** Shell: `alive HANDLE` succeeds while that wrapper runs. */
export const aliveFunction = `${identifyFunction}
alive() { identify "\${1% *}" 2>/dev/null && [ "$handle" = "$1" ]; }`;
