import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { sandboxBox } from "../../adapters/box/sandbox.ts";
import { removeHoldings } from "../sandbox/docker.ts";
import { read, scratchFolder, unique } from "./boxes.ts";

const packageRoot = resolve(import.meta.dirname, "../..");

/** The sandbox service in a process of its own, so that a test can kill it. */
export async function sandboxProcess(kind, { env = {}, ...changes } = {}) {
  const folder = scratchFolder();
  const settings = {
    host: "127.0.0.1",
    port: 0,
    token: unique("token"),
    stateDir: join(folder, "state"),
    defaultImage: process.env.BASE_IMAGE ?? null,
    toolboxDir: null,
    packageRoot,
    processBoxes: true,
    keepBasesMs: 86_400_000,
    ...changes,
  };
  const program = await bundledService();
  let child = null;

  async function start() {
    child = spawn(process.execPath, ["--input-type=module", "-", JSON.stringify(settings)], {
      cwd: packageRoot,
      // The same on a machine with rustup and on one without.
      env: { ...process.env, RUSTUP_HOME: tmpdir(), ...env },
      stdio: ["pipe", "pipe", "inherit"],
    });
    child.stdin.end(program);
    settings.port = Number((await once(child.stdout, "data"))[0]);
  }

  async function stop(signal) {
    const exited = once(child, "exit");
    child.kill(signal);
    await exited;
  }

  await start();
  const url = `http://127.0.0.1:${settings.port}`;
  const box = sandboxBox(kind, { url, token: settings.token });
  return {
    folder,
    stateDir: settings.stateDir,
    url,
    token: settings.token,
    box,
    pid: () => child.pid,
    start,
    stop,
    async run(spec, command, source) {
      await box.start(spec, command, source);
      return read(box, spec, command);
    },
    async dispose() {
      await Promise.all((await box.list()).map((id) => box.remove(id)));
      await stop("SIGKILL");
      removeHoldings(settings.stateDir);
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

let bundled = null;

/** Bundled as the product is. On SIGTERM it only closes, so it exits only if `close` lets go of everything. */
async function bundledService() {
  const contents = `
    import { startSandbox } from "./sandbox/server.ts";
    const sandbox = await startSandbox(JSON.parse(process.argv[2]));
    process.on("SIGTERM", () => sandbox.close());
    console.log(String(sandbox.port));`;
  bundled ??= (await import("esbuild")).build({
    stdin: { contents, resolveDir: packageRoot },
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    write: false,
  });
  return (await bundled).outputFiles[0].text;
}
