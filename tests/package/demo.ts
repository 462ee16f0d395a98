import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { reservePort } from "../../main/up/ports.ts";

/** A user's shell: with their npm settings, and nothing of this checkout, this test run or a factory. */
const shell = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(HOME|TMPDIR|NODE_EXTRA_CA_CERTS|(https?|no)_proxy|npm_config_(?!local_prefix|prefix).*)$/i.test(
        name,
      ),
    ),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
  NO_COLOR: "1",
};

export const run = (cwd, [program, ...args], env = {}) =>
  promisify(execFile)(program, args, { cwd, env: { ...shell, ...env }, maxBuffer: 2 ** 26 });

/** Runs a factory while `use` works. That gets a function which calls the CLI. */
export async function whileRunning(scratch, cwd, [program, ...args], cli, use) {
  const port = await reservePort();
  const env = { BEEVERFORGE_HOME: mkdtempSync(join(scratch, "home")), BEEVERFORGE_PORT: String(port) };
  // In a group of its own, which is then signalled as Ctrl-C would.
  const factory = spawn(program, args, { cwd, env: { ...shell, ...env }, detached: true });
  const closed = once(factory, "close");
  let output = "";
  for (const stream of [factory.stdout, factory.stderr])
    stream.on("data", (data) => {
      output += data;
    });
  const alive = () => factory.exitCode === null && factory.signalCode === null;
  const ask = async (...words) => JSON.parse((await run(cwd, [...cli, ...words, "--json"], env)).stdout);

  try {
    const deadline = Date.now() + 900_000;
    while (!output.includes("token=")) {
      if (!alive() || Date.now() > deadline) throw new Error(`No sign-in link was printed:\n${output}`);
      await sleep(200);
    }
    const page = await fetch(`http://127.0.0.1:${port}/sign-in`);
    if (!page.ok) throw new Error(`The panel's sign-in page answers ${page.status}.`);
    return await use(ask);
  } finally {
    if (alive()) process.kill(-factory.pid, "SIGINT");
    await closed;
  }
}

/** Runs the demo until its four cards wait for a person, and gives the causes. */
export const demoWaits = (...where) =>
  whileRunning(...where, async (ask) => {
    const causes = [];
    for (const { id, column } of await ask("card", "list", "demo")) {
      if (column === "backlog") continue;
      causes.push((await ask("card", "wait", "demo", String(id), "--timeout", "400")).job.wait?.cause);
    }
    return causes.sort();
  });
