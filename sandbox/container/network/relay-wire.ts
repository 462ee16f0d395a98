import { Duplex } from "node:stream";
import type { Container } from "dockerode";
import { startExec } from "../exec.ts";
import { keeperUser } from "../layout.ts";

export interface RelayWire {
  /** The program's input and output. */
  wire: Duplex;
  /** The connection to Docker. It closes when the program ends. */
  socket: Duplex;
  /** The end of the program's standard error. */
  said(): string;
}

/** Runs a program on a relay's Node, over an exec. So it also works with a Docker on another machine. */
export async function runInRelay(relay: Container, program: string, signal: AbortSignal): Promise<RelayWire> {
  // Nothing is written to this before the caller gets it, and by then there is a socket.
  const wire = new Duplex({
    read() {},
    write: (chunk, _, done) => void socket.write(chunk, done),
    writev: (chunks, done) => void socket.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), done),
  });
  let said = "";
  const exec = await startExec(relay, {
    script: 'exec "$RELAY_NODE" -e "$1"',
    args: [program],
    user: keeperUser,
    stdout: (chunk) => wire.push(chunk),
    stderr(chunk) {
      said = (said + chunk).slice(-1000);
    },
    signal,
  });
  const socket: Duplex = exec.stdin;
  wire.on("error", () => {}).once("close", () => socket.destroy());
  return { wire, socket, said: () => said.trim() };
}
