import { readFileSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Refusal } from "../../core/contracts/refusal.ts";
import { writePrivately } from "../secrets.ts";
import { occupy } from "./ports.ts";

export interface RunFile {
  notePid(service: string, pid: number): void;
  remove(): void;
}

/** A process id may belong to anything after a restart, so a running `up` proves itself on a port. */
async function runningPid(file: string, home: string): Promise<number | null> {
  try {
    const { pids, proofPort } = JSON.parse(readFileSync(file, "utf8"));
    const socket = connect({ host: "127.0.0.1", port: proofPort, signal: AbortSignal.timeout(2000) });
    return (await text(socket)) === home ? pids.up : null;
  } catch {
    return null;
  }
}

export const isRunning = async (home: string): Promise<boolean> =>
  (await runningPid(join(home, "run.json"), home)) !== null;

/** Claims the home folder for this process, and keeps its services' process ids in `run.json` there. */
export async function claimHome(home: string): Promise<RunFile> {
  const file = join(home, "run.json");
  const other = await runningPid(file, home);
  if (other !== null) {
    throw new Refusal(
      "conflict",
      `A factory is already running in ${home}, as process ${other}.`,
      "Use that one, stop it, or give this one its own BEEVERFORGE_HOME and --port.",
    );
  }
  const proof = createServer((socket) => socket.on("error", () => {}).end(home));
  const { port: proofPort } = await occupy("127.0.0.1", 0, proof);
  const pids: Record<string, number> = {};
  const notePid = (service: string, pid: number): void => {
    pids[service] = pid;
    try {
      writePrivately(file, JSON.stringify({ pids, proofPort }));
    } catch (error) {
      // A full disk is a likely reason for a service to die, and must not end what restarts it.
      if (service === "up") throw error;
    }
  };
  notePid("up", process.pid);
  return {
    notePid,
    remove() {
      proof.close();
      rmSync(file, { force: true });
    },
  };
}
