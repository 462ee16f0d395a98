import { once } from "node:events";
import { join } from "node:path";
import { reservePort } from "../../main/up/ports.ts";
import { CLI, spawnCli } from "./cli.ts";
import { eventually } from "./waiting.ts";

/** `beeverforge serve`, or the panel as compose starts it, on a port of its own. Nothing starts it again but `start`. */
export async function startService(name, env) {
  const port = await reservePort();
  const url = `http://127.0.0.1:${port}`;
  let child = null;
  const service = {
    url,
    output: "",
    async start() {
      const all = { ...env, BEEVERFORGE_PORT: port };
      child =
        name === "panel"
          ? spawnCli([], all, undefined, join(CLI, "../panel.js"))
          : spawnCli(["serve", name], { ...all, BEEVERFORGE_WORKER_URL: url });
      child.stderr.on("data", (data) => (service.output += data));
      await eventually(async () => child.exitCode !== null || (await fetch(`${url}/healthz`)).ok);
      if (child.exitCode !== null) throw new Error(service.output);
    },
    kill: async (signal = "SIGKILL") => child.kill(signal) && once(child, "exit"),
    /** Of a sandbox. */
    async boxes() {
      const headers = { authorization: `Bearer ${env.BEEVERFORGE_SANDBOX_TOKEN}` };
      const of = async (kind) => (await fetch(`${url}/kinds/${kind}/boxes`, { headers })).json();
      return [...(await of("process")), ...(await of("container"))];
    },
  };
  await service.start();
  return service;
}
