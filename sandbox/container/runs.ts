import type { Container } from "dockerode";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Program, Progress } from "../kind.ts";
import type { RunStep } from "../setup.ts";
import { wrapperScript } from "../wrapper.ts";
import { containerShell } from "./exec.ts";
import { aliveFunction, identifyFunction } from "./handle.ts";
import { paths, runFolder } from "./layout.ts";
import { masking } from "./masking.ts";
import { countKillsFunction } from "./memory.ts";
import { type NetworkPlan, withVariables } from "./network/plan.ts";
import { type Launched, watchRun } from "./output.ts";
import { quickExec } from "./sessions.ts";

// `kill -9 -1` reaches every process of the box's user: these scripts must only ever run in a container.

const launchScript = `
(
  set -e; PATH=$PATH:/usr/bin:/bin; ${identifyFunction}
  mkdir -p "$2"; head -c "$1" >"$2/stdin"; : >"$3"; : >"$4"
  ${countKillsFunction}; count_kills; echo "$kills" >"$2/kills"
  identify $$; echo "handle $handle"
) || exit
export USER="\${USER:-$(PATH=$PATH:/usr/bin:/bin; id -un 2>/dev/null)}"
export LOGNAME="\${LOGNAME:-$USER}" LANG="\${LANG:-C.UTF-8}" SHELL="\${SHELL:-$(command -v bash || command -v sh)}"
shift${wrapperScript("kill -9 -1")}`;

const stopScript = `${aliveFunction}; ! alive "$1" || kill -9 -1 || true`;

/** The program does not run unless `record` has returned. */
export async function launchRun(
  container: Container,
  name: string,
  { argv, stdin, env }: Program,
  record?: (handle: string) => void,
): Promise<Launched> {
  const folder = runFolder(name);
  let said = "";
  let announce = (_handle: string): void => {};
  const announced = new Promise<string>((resolve) => {
    announce = resolve;
  });
  const listen = (chunk: Buffer): void => {
    said = (said + chunk).slice(-4096);
    const handle = /^handle (\d+ \d+)\n/m.exec(said)?.[1];
    if (handle) announce(handle);
  };
  const exec = await quickExec(container, {
    script: launchScript,
    args: [String(Buffer.byteLength(stdin)), folder, `${folder}/stdout`, `${folder}/stderr`, ...argv],
    env,
    cwd: paths.tree,
    stdout: listen,
    stderr: listen,
  });
  exec.stdin.write(stdin);
  const failed = exec.ended.then(() => {
    const remedy = "Check that the image has sh and coreutils, and that Docker's disk has room.";
    throw new Refusal(
      "unavailable",
      `A command could not be launched in the container: ${said.trim()}`,
      remedy,
    );
  });
  try {
    const handle = await Promise.race([announced, failed]);
    record?.(handle);
    exec.stdin.write("go\n");
    return { handle, ended: exec.ended };
  } finally {
    // The run outlives the sandbox, and must not keep its process alive.
    exec.stdin.end(() => exec.stdin.unref?.() ?? exec.stdin.destroy());
  }
}

export async function stopRun(container: Container, handle: string): Promise<void> {
  const { code } = await containerShell(container)(stopScript, [handle]);
  // At its process limit a box cannot start the script, so the container is killed. Its files survive that.
  if (code !== 0 && code !== 128 + 9) await container.kill();
}

/** Runs steps of a project's setup, with both streams going to the log. */
export function containerSteps(
  container: Container,
  spec: BoxSpec,
  plan: NetworkPlan,
  log: Progress["log"],
  secrets: Record<string, string>,
): RunStep {
  return async (name, program, signal) => {
    const placed = withVariables(spec, plan, { ...program, env: { ...program.env, ...secrets } });
    const launched = await launchRun(container, name, placed);
    const sink = () => ({ received: 0, ...masking(Object.values(secrets), log) });
    const sinks = { stdout: sink(), stderr: sink() };
    const exit = await watchRun(async () => container, name, launched, sinks, signal).catch(async (error) => {
      await stopRun(container, launched.handle);
      throw error;
    });
    for (const stream of Object.values(sinks)) stream.end();
    // Running out of memory is blamed on the box, and not on the base or the change.
    if (exit.outOfMemory && exit.code !== 0)
      throw new Refusal(
        "too_large",
        "The box ran out of memory during setup.",
        "Give it more, then resume: beeverforge project set PROJECT --memory-mb N",
      );
    return exit.code;
  };
}
