// Docker reports an out-of-memory kill only for a container's first process. The cgroup counts them all.

/** Shell: `count_kills` sets `kills`, from the counter of cgroup v2 or v1. */
export const countKillsFunction = `count_kills() {
  kills=0
  for counters in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
    [ -r $counters ] || continue
    while read -r counter count; do [ "$counter" != oom_kill ] || kills=$count; done <$counters
  done
}`;

/** Shell: `oom_killed FOLDER` succeeds if the count has risen since that run was launched. */
export const oomKilledFunction = `${countKillsFunction}
oom_killed() { [ -r "$1/kills" ] && read -r before <"$1/kills" && count_kills && [ "$kills" -gt "$before" ]; }`;
