import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readText } from "../files.ts";
import type { BoxKind, BoxRecord, Run } from "../kind.ts";
import { parseExitStatus, wrapperScript } from "../wrapper.ts";
import { endProcesses, hasArgument, sendKill } from "./descendants.ts";
import { ensureTmp } from "./folders.ts";
import { environment, layout, marks } from "./layout.ts";

// The wrapper leads a session and process group of its own, which is all that `kill 0` reaches.
const script = `exec 9>>"$1"; shift${wrapperScript("kill -9 0")}`;
const adoptedPollMs = 100;

/** Runs on this machine. A run's handle is the process id of its wrapper. */
export function processRuns(): Pick<BoxKind, "launch" | "watch" | "stop"> {
  /** The live wrappers that this sandbox started itself, by their run's folder. */
  const children = new Map<string, ChildProcess>();
  const folderOf = (box: BoxRecord, run: Run): string => join(layout(box).runs, run.name);

  return {
    async launch(box, run, { argv, stdin, env }, record) {
      const folder = folderOf(box, run);
      const { root, tree, mark } = layout(box);
      ensureTmp(root);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, "stdin"), stdin);
      const child = spawn("/bin/sh", ["-c", script, "sh", mark, folder, run.stdout, run.stderr, ...argv], {
        cwd: tree,
        env: { ...environment(box), ...env },
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
      });
      await once(child, "spawn");
      child.unref();
      children.set(folder, child);
      child.once("exit", () => children.get(folder) === child && children.delete(folder));
      // The error can be ignored, since a wrapper that died is noticed by its missing exit status.
      child.stdin.on("error", () => {});
      try {
        record(String(child.pid));
        child.stdin.write("go\n");
      } finally {
        child.stdin.end();
      }
    },

    async watch(box, run, handle, signal) {
      const folder = folderOf(box, run);
      const child = children.get(folder);
      const pid = Number(handle);
      const seenAlive = child !== undefined || hasArgument(pid, folder);
      if (child) await once(child, "exit", { signal });
      else while (hasArgument(pid, folder)) await sleep(adoptedPollMs, null, { signal });
      await endProcesses(marks(box), seenAlive ? pid : undefined);
      return parseExitStatus(readText(join(folder, "exit")));
    },

    async stop(box, run, handle) {
      const folder = folderOf(box, run);
      if (children.has(folder) || hasArgument(Number(handle), folder)) sendKill(-Number(handle));
    },
  };
}
