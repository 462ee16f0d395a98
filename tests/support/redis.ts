import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reservePort } from "../../main/up/ports.ts";
import { component } from "./components.ts";
import { eventually } from "./waiting.ts";

/** A real Redis with an append-only file. */
export async function startRedis() {
  const dir = mkdtempSync(join(tmpdir(), "redis-"));
  const port = await reservePort();
  let server = null;

  async function ask(command) {
    const socket = connect(port, "127.0.0.1");
    socket.write(`${command}\r\n`);
    return String((await once(socket, "data").finally(() => socket.destroy()))[0]).trim();
  }
  async function start() {
    const options = ["--port", String(port), "--bind", "127.0.0.1", "--dir", dir, "--appendonly", "yes"];
    server = spawn(component("redis"), options, { env: {}, stdio: "ignore" });
    await eventually(async () => (await ask("PING")) === "+PONG");
  }
  const kill = () => server.kill("SIGKILL") && once(server, "exit");

  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    ask,
    start,
    kill,
    async stop() {
      await kill();
      rmSync(dir, { recursive: true, force: true });
    },
  };
}
