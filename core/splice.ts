import { tunnelAccepted, tunnelRefused } from "./contracts/boxes/sandbox-wire.ts";

/** What `splice` needs of a socket. */
interface End {
  readonly destroyed: boolean;
  readonly readableEnded: boolean;
  pipe(to: never): unknown;
  on(event: "error" | "close", listener: () => void): unknown;
  write(text: string): unknown;
  end(text: string): unknown;
  end(done: () => void): unknown;
  destroy(): unknown;
}

/** Carries bytes both ways between two connections. When one closes, the other does, after what is still to be written. */
export function splice(one: End, other: End): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    const close = (): unknown => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy());
    from.on("error", () => {});
    from.on("close", close);
    if (from.destroyed) close();
    else from.pipe(to as never);
  }
}

/** Answers a request for a tunnel, and joins it to `far` if there is one. */
export function answerTunnel(socket: End, far: End | null): void {
  if (!far) return void socket.end(tunnelRefused);
  socket.write(tunnelAccepted);
  splice(socket, far);
}
