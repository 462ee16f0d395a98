import { type ClientHttp2Session, connect } from "node:http2";
import type { Duplex } from "node:stream";
import type { Container } from "dockerode";
import { answers, inboundProgram, windowBytes } from "./relay-program.ts";
import { runInRelay } from "./relay-wire.ts";

/** Connections into one box. They are the streams of one session with its relay, so no port is published. */
export class Inbound {
  private session: Promise<ClientHttp2Session> | null = null;

  constructor(
    private readonly relay: Container,
    private readonly signal: AbortSignal,
  ) {}

  async connect(port: number): Promise<Duplex> {
    this.session ??= this.open();
    const session = await this.session.catch((error: unknown) => {
      this.session = null;
      throw error;
    });
    const stream = session.request({ ":method": "POST", port: String(port) });
    return new Promise((resolve, reject) => {
      stream.on("error", reject).once("close", () => reject(new Error(`Nothing listens on port ${port}.`)));
      stream.once("response", (answer) =>
        answer[":status"] === answers.connected ? resolve(stream) : stream.destroy(),
      );
    });
  }

  private async open(): Promise<ClientHttp2Session> {
    const { wire, socket } = await runInRelay(this.relay, inboundProgram, this.signal);
    const settings = { initialWindowSize: windowBytes };
    const session = connect("http://box", { createConnection: () => wire, settings, maxSessionMemory: 64 });
    session.on("error", () => {}).once("remoteSettings", () => session.setLocalWindowSize(windowBytes));
    socket.once("close", () => {
      this.session = null;
      session.destroy();
    });
    return session;
  }
}
