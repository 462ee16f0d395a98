import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * What a box's processes inherit and no other process has. A stored process id would not do, because the system reuses
 * ids.
 */
export interface Marks {
  /** Variables as NAME=VALUE. A process that has any of them belongs to the box. */
  variables: string[];
  /** A file that is held open as descriptor 9, which survives `env -i`. Only Linux shows it cheaply. */
  file: string;
}

interface ProcessEntry {
  pid: number;
  parent: number;
  /** On macOS this is the process group, since its `ps` does not show sessions. */
  session: number;
  marked: boolean;
}

const linux = process.platform === "linux";
const maxRounds = 200;

/**
 * Kills the marked processes, their descendants, and the sessions that any of those lead. `endedLeader`
 * is a session leader of the box that was seen alive a moment ago, too recently for its id to be reused.
 */
export async function endProcesses(marks: Marks, endedLeader?: number): Promise<void> {
  // A process may fork between the look and the signal, so look until none is left.
  for (let round = 0; round < maxRounds; round++) {
    const pids = owned(linux ? readProc(marks) : readPs(marks), endedLeader);
    if (pids.length === 0) return;
    for (const pid of pids) sendKill(pid);
    await sleep(round);
  }
}

/** Counts the bytes in deleted files that the marked processes still hold open. Only Linux shows those. */
export function deletedBytes(marks: Marks): number {
  const files = (linux ? owned(readProc(marks), undefined) : [])
    .flatMap(
      (pid) => attempt(() => readdirSync(`/proc/${pid}/fd`))?.map((fd) => `/proc/${pid}/fd/${fd}`) ?? [],
    )
    .flatMap((path) => attempt(() => statSync(path)) ?? [])
    .filter(({ nlink }) => nlink === 0);
  const blocks = new Map(files.map(({ dev, ino, blocks }) => [`${dev} ${ino}`, blocks]));
  return [...blocks.values()].reduce((sum, count) => sum + count * 512, 0);
}

/** A negative id names a process group. */
export function sendKill(pid: number): void {
  attempt(() => process.kill(pid, "SIGKILL"));
}

/** Whether the process is alive and has this text among its arguments. */
export function hasArgument(pid: number, text: string): boolean {
  const line = attempt(() =>
    linux ? readFileSync(`/proc/${pid}/cmdline`, "utf8") : ps("-ww", "-o", "command=", "-p", String(pid)),
  );
  return line?.includes(text) ?? false;
}

function owned(table: ProcessEntry[], endedLeader: number | undefined): number[] {
  const found = new Set<number>();
  for (let before = -1; before !== found.size; ) {
    before = found.size;
    for (const { pid, parent, session, marked } of table) {
      if (marked || found.has(parent) || found.has(session) || session === endedLeader) found.add(pid);
    }
  }
  return [...found];
}

function readProc({ variables, file }: Marks): ProcessEntry[] {
  return readdirSync("/proc").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? attempt(() => readFileSync(`/proc/${name}/stat`, "utf8")) : null;
    if (!stat) return [];
    // The program's name, in parentheses, may itself hold spaces and parentheses.
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    // Session 0 holds the kernel's threads and processes that came from outside this namespace.
    if (state === "Z" || session === "0") return [];
    const environment = attempt(() => readFileSync(`/proc/${name}/environ`, "utf8").split("\0")) ?? [];
    const marked =
      variables.some((variable) => environment.includes(variable)) ||
      attempt(() => readlinkSync(`/proc/${name}/fd/9`)) === file;
    return [{ pid: Number(name), parent: Number(parent), session: Number(session), marked }];
  });
}

function readPs({ variables }: Marks): ProcessEntry[] {
  const lines = ps("-axEww", "-o", "pid=,ppid=,pgid=,state=,command=").trim().split("\n");
  return lines.flatMap((line) => {
    const [pid, parent, group, state] = line.trim().split(/\s+/, 4);
    if (state?.startsWith("Z")) return [];
    const marked = variables.some((variable) => `${line} `.includes(` ${variable} `));
    return [{ pid: Number(pid), parent: Number(parent), session: Number(group), marked }];
  });
}

function ps(...args: string[]): string {
  return execFileSync("/bin/ps", args, { encoding: "utf8", maxBuffer: 256 * 1024 * 1024 });
}

/** Processes vanish, or belong to other users, and neither is an error here. */
function attempt<T>(action: () => T): T | null {
  try {
    return action();
  } catch {
    return null;
  }
}
