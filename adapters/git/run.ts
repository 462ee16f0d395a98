import { Refusal } from "../../core/contracts/refusal.ts";
import { maskAddressesIn } from "../../core/formats/address-secrets.ts";
import { redact } from "../../core/policy/secrets/secrets.ts";
import { type Launch, type Running, runAsChild } from "./running.ts";
import { runInShell, SHELL_INPUT_BYTES } from "./shells.ts";

const TIMEOUT_MS = 30 * 60_000;
/** Matches progress text that a terminal would have overwritten. */
const PROGRESS = /(?<![^\r\n])[^\r\n]*\r(?!\n)/g;

export interface GitOptions {
  /** If a stream fails, the command throws the stream's error. */
  input?: string | Uint8Array | AsyncIterable<Uint8Array>;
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

/** A git command with hooks and prompts off. */
export const gitCommand = (
  dir: string,
  args: string[],
  options: GitOptions = {},
): Omit<Launch, "onStderr"> => ({
  program: "git",
  args: ["-C", dir, ...settings, ...args],
  env: environment(options),
});

/** The error for a git that has ended in this way, with these words on standard error. */
export function failureOf(status: number | null | Error, words: string): Error {
  if (status instanceof Error)
    return new Refusal("not_found", `git could not be run: ${status.message}`, "Install git 2.38 or later.");
  const shown = maskAddressesIn(redact(words.replace(PROGRESS, ""), []));
  return new GitFailure(status, shown.trim().slice(-2000));
}

/** A short stream comes back whole. A failure later in a long one ends it, and goes to `onFailure`. */
async function wholeIfShort(
  input: AsyncIterable<Uint8Array>,
  onFailure: (error: unknown) => void,
): Promise<Buffer | AsyncIterable<Uint8Array>> {
  const chunks = input[Symbol.asyncIterator]();
  const first: Uint8Array[] = [];
  for (let bytes = 0; bytes <= SHELL_INPUT_BYTES; ) {
    const { done, value } = await chunks.next();
    if (done) return Buffer.concat(first);
    first.push(value);
    bytes += value.length;
  }
  return (async function* () {
    try {
      yield* first;
      for await (const chunk of { [Symbol.asyncIterator]: () => chunks }) yield chunk;
    } catch (error) {
      onFailure(error);
    } finally {
      await chunks.return?.();
    }
  })();
}

function start(launch: Launch, input: Uint8Array | AsyncIterable<Uint8Array>, mayHang: boolean): Running {
  // What hangs is git's helper for HTTP or SSH, so the whole process group has to be killed.
  if (mayHang || process.platform === "win32") return runAsChild(launch, input, mayHang);
  const isShort = input instanceof Uint8Array && input.length <= SHELL_INPUT_BYTES;
  return isShort ? runInShell(launch, Buffer.from(input)) : runAsChild(launch, input, false);
}

/** Streams git's output, with hooks and prompts off. Throws at the end if git failed. */
export async function* gitStream(
  dir: string,
  args: string[],
  options: GitOptions = {},
): AsyncGenerator<Buffer> {
  const { silenceMs, input: given = "" } = options;
  let inputFailure: unknown;
  const bytes = typeof given === "string" ? Buffer.from(given) : given;
  const input =
    bytes instanceof Uint8Array ? bytes : await wholeIfShort(bytes, (error) => (inputFailure = error));
  let words = "";
  function onStderr(text: string): void {
    silence?.refresh();
    words = (words + text).slice(-16_000);
  }
  const running = start({ ...gitCommand(dir, args, options), onStderr }, input, silenceMs !== undefined);
  function giveUp(): void {
    words = `Nothing came for ${(silenceMs ?? 0) / 1000} seconds.`;
    running.stop();
  }
  const silence = silenceMs === undefined ? undefined : setTimeout(giveUp, silenceMs);
  const deadline = setTimeout(running.stop, TIMEOUT_MS);
  try {
    yield* running.stdout;
    const status = await running.ended;
    if (inputFailure) throw inputFailure;
    if (status !== 0) throw failureOf(status, words);
  } finally {
    clearTimeout(silence);
    clearTimeout(deadline);
    running.stop();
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
