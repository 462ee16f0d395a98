import { spawn } from "node:child_process";
import { Refusal } from "../../core/contracts/refusal.ts";
import { maskAddressesIn } from "../../core/formats/address-secrets.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";

const TIMEOUT_MS = 30 * 60_000;
/** Matches progress text that a terminal would have overwritten. */
const PROGRESS = /(?<![^\r\n])[^\r\n]*\r(?!\n)/g;

export interface GitOptions {
  input?: string | Uint8Array;
  /** Uses the user's own git configuration, which may be needed to reach their repositories. */
  asUser?: boolean;
  env?: Record<string, string>;
  /** The command fails once it has written nothing to standard error for this long. */
  silenceMs?: number;
}

export class GitFailure extends Error {
  constructor(
    readonly exitCode: number | null,
    /** Git's own error message. */
    readonly words: string,
    readonly stdout = "",
  ) {
    super(`git failed: ${words}`);
  }
}

const usersOwn = [
  "HOME",
  "XDG_CONFIG_HOME",
  "SSH_AUTH_SOCK",
  "GIT_SSL_CAINFO",
  "SSL_CERT_FILE",
  "HTTPS_PROXY",
  "https_proxy",
  "http_proxy",
  "NO_PROXY",
  "no_proxy",
];

function environment({ asUser, env }: GitOptions): NodeJS.ProcessEnv {
  const configuration = asUser
    ? Object.fromEntries(usersOwn.map((name) => [name, process.env[name]]))
    : { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return {
    ...configuration,
    PATH: process.env.PATH,
    LC_ALL: "C",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    GCM_INTERACTIVE: "never",
    GIT_SSH_COMMAND: `${process.env.GIT_SSH_COMMAND ?? "ssh"} -o BatchMode=yes`,
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_AUTHOR_NAME: "BeeverForge",
    GIT_AUTHOR_EMAIL: "beeverforge@localhost",
    GIT_COMMITTER_NAME: "BeeverForge",
    GIT_COMMITTER_EMAIL: "beeverforge@localhost",
    ...env,
  };
}

const settings = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.quotePath=false",
  "protocol.ext.allow=never",
  // The setting guards against a repository that is found by accident, and every one here is named.
  "safe.bareRepository=all",
  "http.lowSpeedLimit=1",
  "http.lowSpeedTime=120",
].flatMap((setting) => ["-c", setting]);

/** Streams git's output, with hooks and prompts off. Throws at the end if git failed. */
export async function* gitStream(
  dir: string,
  args: string[],
  options: GitOptions = {},
): AsyncGenerator<Buffer> {
  const { silenceMs } = options;
  const child = spawn("git", ["-C", dir, ...settings, ...args], {
    env: environment(options),
    timeout: TIMEOUT_MS,
    // What hangs is git's helper for HTTP or SSH, so the whole process group has to be killed.
    detached: silenceMs !== undefined,
  });
  let words = "";
  function giveUp(): void {
    words = `Nothing came for ${(silenceMs ?? 0) / 1000} seconds.`;
    try {
      if (child.pid) process.kill(-child.pid);
    } catch {
      // The process has already ended.
    }
  }
  const silence = silenceMs === undefined ? undefined : setTimeout(giveUp, silenceMs);
  child.stderr.on("data", (data: Buffer) => {
    silence?.refresh();
    words = (words + data.toString()).slice(-16_000);
  });
  const ended = new Promise<number | null | Error>((resolve) =>
    child.on("error", resolve).on("close", resolve),
  );
  // Git may exit without reading its input. Its exit status says why.
  child.stdin.on("error", () => {}).end(options.input);
  try {
    yield* child.stdout;
    const status = await ended;
    if (status instanceof Error) {
      throw new Refusal("not_found", `git could not be run: ${status.message}`, "Install git 2.38 or later.");
    }
    if (status !== 0)
      throw new GitFailure(
        status,
        maskAddressesIn(redact(words.replace(PROGRESS, ""), []))
          .trim()
          .slice(-2000),
      );
  } finally {
    clearTimeout(silence);
    if (child.exitCode === null) child.kill();
  }
}

export async function gitBytes(dir: string, args: string[], options?: GitOptions): Promise<Buffer> {
  const chunks: Buffer[] = [];
  try {
    for await (const chunk of gitStream(dir, args, options)) chunks.push(chunk);
  } catch (error) {
    if (!(error instanceof GitFailure)) throw error;
    throw new GitFailure(error.exitCode, error.words, Buffer.concat(chunks).toString());
  }
  return Buffer.concat(chunks);
}

export async function git(dir: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(dir, args, options)).toString().trimEnd();
}

/** Returns null for exit status 1, which some git commands use for "no". Any other failure throws. */
export async function gitOrNull(dir: string, args: string[], options?: GitOptions): Promise<string | null> {
  try {
    return await git(dir, args, options);
  } catch (error) {
    if (error instanceof GitFailure && error.exitCode === 1) return null;
    throw error;
  }
}
