import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** The built CLI, with an environment that holds nothing of the developer's. */
export const spawnCli = (args, env = {}, cwd = tmpdir(), program = CLI) =>
  spawn(process.execPath, [program, ...args.map(String)], { cwd, env: { PATH: process.env.PATH, ...env } });

export async function runCli(args, { env, input = "", cwd } = {}) {
  const child = spawnCli(args, env, cwd);
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  return { code, stdout, stderr, json: () => JSON.parse(stdout) };
}
