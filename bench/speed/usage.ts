import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const TICKS_A_SECOND = 100;
const proc = (pid, file) => readFileSync(`/proc/${pid}/${file}`, "utf8");
const statOf = (pid) => proc(pid, "stat").split(") ")[1].split(" ").map(Number);

/** For each group of processes: its share of one core over that time, and its memory afterwards, with shared pages counted once. On Linux. */
export async function usageOf(groups, seconds) {
  const sum = (pids, of) => pids().reduce((all, pid) => all + of(pid), 0);
  // Its own time, and that of the children that have ended.
  const ticks = (pids) =>
    sum(pids, (pid) =>
      statOf(pid)
        .slice(11, 15)
        .reduce((a, b) => a + b),
    );
  const before = Object.values(groups).map(ticks);
  await sleep(seconds * 1000);
  return Object.fromEntries(
    Object.entries(groups).map(([name, pids], index) => [
      name,
      {
        percent: Number((((ticks(pids) - before[index]) / TICKS_A_SECOND / seconds) * 100).toFixed(1)),
        mb: Math.round(sum(pids, (pid) => Number(/^Pss: +(\d+)/m.exec(proc(pid, "smaps_rollup"))[1])) / 1024),
      },
    ]),
  );
}
