import {
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Refusal } from "../../core/contracts/refusal.ts";
import { listFolder } from "../../sandbox/files.ts";
import { inHome } from "../home.ts";
import { writePrivately } from "../secrets.ts";
import { occupy } from "./ports.ts";

export interface RunFile {
  notePid(service: string, pid: number): void;
  remove(): void;
}

/** Process ids are reused after a restart, so the owner of a home also answers with that home's path on a port. */
interface Owner {
  pid: number;
  proofPort: number;
}

/** One folder can have many paths: through symbolic links, mounts, or letters of another case. */
function isSameFolder(a: string, b: string): boolean {
  const [first, second] = [statSync(a, { bigint: true }), statSync(b, { bigint: true })];
  return first.dev === second.dev && first.ino === second.ino;
}

async function stillOwns({ pid, proofPort }: Owner, home: string): Promise<boolean> {
  const signal = AbortSignal.timeout(2000);
  try {
    return isSameFolder(await text(connect({ host: "127.0.0.1", port: proofPort, signal })), home);
  } catch {
    // An owner that is suspended or busy keeps its port open, and does not answer.
    return signal.aborted && exists(pid);
  }
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

async function runningPid(home: string): Promise<number | null> {
  try {
    const { pids, proofPort } = JSON.parse(readFileSync(join(home, "run.json"), "utf8"));
    return (await stillOwns({ pid: pids.up, proofPort }, home)) ? pids.up : null;
  } catch {
    return null;
  }
}

export const isRunning = async (home: string): Promise<boolean> => (await runningPid(home)) !== null;

const inUse = (home: string, pid: number): Refusal =>
  new Refusal(
    "conflict",
    `A factory is already running in ${home}, as process ${pid}.`,
    "Use that one, stop it, or give this one its own BEEVERFORGE_HOME and --port.",
  );

/**
 * The lock is a folder with one file, named after its owner, and this returns that file. A rename replaces only an
 * empty folder, and a dead owner's file is removed by name, so exactly one of several processes gets the lock.
 */
async function lock(home: string, { pid, proofPort }: Owner): Promise<string> {
  const [folder, name] = [join(home, "run.lock"), `${pid}-${proofPort}`];
  const draft = inHome(home, () => mkdtempSync(`${folder}-`));
  try {
    writeFileSync(join(draft, name), "");
    for (;;) {
      try {
        renameSync(draft, folder);
        return join(folder, name);
      } catch (error) {
        if (!["ENOTEMPTY", "EEXIST"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
      }
      for (const file of listFolder(folder)) {
        const [itsPid = 0, itsPort = 0] = file.split("-").map(Number);
        // This process may have been given the port of a dead owner.
        if (itsPort !== proofPort && (await stillOwns({ pid: itsPid, proofPort: itsPort }, home)))
          throw inUse(home, itsPid);
        rmSync(join(folder, file), { force: true });
      }
    }
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Claims the home folder for this process, and keeps its services' process ids in `run.json` there. */
export async function claimHome(home: string): Promise<RunFile> {
  const other = await runningPid(home);
  if (other !== null) throw inUse(home, other);
  const realHome = inHome(home, () => realpathSync(home));
  const proof = createServer((socket) => socket.on("error", () => {}).end(realHome));
  const { port: proofPort } = await occupy("127.0.0.1", 0, proof);
  const held = await lock(home, { pid: process.pid, proofPort }).catch((error) => {
    proof.close();
    throw error;
  });
  const file = join(home, "run.json");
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
      rmSync(file, { force: true });
      rmSync(held, { force: true });
      proof.close();
    },
  };
}
