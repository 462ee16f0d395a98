import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Socket } from "node:net";
import { pipeline, Readable } from "node:stream";
import { factoryGitEnvironment } from "./git/environment.ts";
import { type Link, Session, sessionShell } from "./session.ts";
import { captureOutput, type Shell } from "./shell.ts";

const MOST_IDLE = 4;

export function spawnScript(script: string, args: string[]) {
  const env = { PATH: process.env.PATH, ...factoryGitEnvironment };
  return spawn("/bin/sh", ["-c", `umask 022; ${script}`, "sh", ...args], { cwd: "/", env });
}

const plainShell: Shell = async (script, args, stdin, stdout) => {
  const child = spawnScript(script, args);
  const output = captureOutput(stdout);
  child.stdout.on("data", output.stdout);
  child.stderr.on("data", output.stderr);
  // A script that stops reading says why through its exit status.
  pipeline(stdin ?? Readable.from([]), child.stdin, () => {});
  const [code] = await once(child, "close");
  return output.result(code);
};

interface HostLink extends Link {
  /** An idle session must not keep a closed sandbox's process alive. */
  hold(how: "ref" | "unref"): void;
}

const idle: Session<HostLink>[] = [];

const open = (): Promise<Session<HostLink>> =>
  Session.open(async (sinks) => {
    const child = spawnScript("exec /bin/sh -s", []);
    await once(child, "spawn");
    const pipes = [
      child.stdin.on("error", () => {}),
      child.stdout.on("data", sinks.stdout),
      child.stderr.on("data", sinks.stderr),
    ];
    return {
      stdin: child.stdin,
      ended: once(child, "close"),
      hold(how) {
        for (const it of [child, ...(pipes as Socket[])]) it[how]();
      },
    };
  });

/** Runs the factory's own scripts on the sandbox's machine. Node blocks while it starts a process, and a shell does not. */
export const hostShell: Shell = sessionShell<HostLink>(
  {
    async take() {
      const session = idle.pop();
      session?.link.hold("ref");
      if (session && (await session.answers())) return session;
      session?.close();
      return open();
    },
    giveBack(session) {
      if (idle.length >= MOST_IDLE) return session.close();
      session.link.hold("unref");
      idle.push(session);
    },
  },
  plainShell,
);
