import { randomInt } from "node:crypto";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Progress } from "../kind.ts";

/** These are below the ports that the system hands out by itself. */
const freePorts = { from: 20_000, to: 28_000 };
const patienceMs = 120_000;

/** Servers take `localhost` for either address. */
export async function connectToLoopback(port: number): Promise<Socket> {
  const to = async (host: string): Promise<Socket> => {
    const socket = connect({ host, port, allowHalfOpen: true, noDelay: true });
    await once(socket, "connect");
    return socket;
  };
  return to("127.0.0.1").catch(() => to("::1"));
}

const isInUse = (port: number): Promise<boolean> =>
  connectToLoopback(port).then(
    (socket) => Boolean(socket.destroy()),
    () => false,
  );

/** Process boxes share the machine's ports. A box gets one that is its alone, or another program would be shown in its place. */
export class PortClaims {
  private readonly holders = new Map<number, string>();

  async claim(boxId: string, wanted: number | null, { log, signal }: Progress): Promise<number> {
    if (wanted === null) {
      for (;;) {
        const port = randomInt(freePorts.from, freePorts.to);
        if (await this.take(boxId, port)) return port;
      }
    }
    const deadline = Date.now() + patienceMs;
    for (let first = true; !(await this.take(boxId, wanted)); first = false) {
      const isPreview = this.holders.has(wanted);
      if (!isPreview || Date.now() > deadline)
        throw new Refusal(
          "conflict",
          `Port ${wanted} is in use by ${isPreview ? "another preview" : "another program"}, and process boxes share the machine's ports.`,
          "Leave preview.port out and have the command listen on $PORT, or use container boxes.",
        );
      if (first) log(`Waiting for port ${wanted}, which another preview is using\n`);
      await sleep(100, null, { signal });
    }
    return wanted;
  }

  release(boxId: string): void {
    for (const [port, holder] of this.holders) if (holder === boxId) this.holders.delete(port);
  }

  private async take(boxId: string, port: number): Promise<boolean> {
    if ((this.holders.get(port) ?? boxId) !== boxId) return false;
    this.holders.set(port, boxId);
    if (await isInUse(port)) this.holders.delete(port);
    return this.holders.get(port) === boxId;
  }
}
