import { isAbsolute } from "node:path";
import { Refusal } from "../../core/contracts/refusal.ts";
import { maskAddress } from "../../core/formats/address-secrets.ts";
import type { Remote } from "../../core/ports/forge.ts";
import { GitFailure, type GitOptions, git } from "./run.ts";

const unknownCaller = /could not read (Username|Password)|Authentication failed|error: 401/i;
const denied = new RegExp(
  `${unknownCaller.source}|Permission denied|Host key|not found|error: (403|30\\d)`,
  "i",
);

export function refuseUnreachable(remote: Remote, error: unknown): never {
  if (!(error instanceof GitFailure)) throw error;
  const message = `${maskAddress(remote.url)} could not be reached. Git says:\n${error.words}`;
  if (/HTTP 413|pack exceeds maximum allowed size/.test(error.words))
    throw new Refusal(
      "too_large",
      `${maskAddress(remote.url)} does not take a push of this size. Git says:\n${error.words}`,
      "Raise the limit of the server, or of the proxy before it.",
    );
  if (isAbsolute(remote.url))
    throw new Refusal("not_found", message, "Check that the repository is still there, and readable.");
  if (remote.access && denied.test(error.words))
    throw new Refusal("forbidden", message, remote.access.remedy, { credential: true });
  throw denied.test(error.words)
    ? new Refusal(
        "forbidden",
        message,
        "Check the address, and give the worker's user an SSH key or a git credential helper.",
      )
    : new Refusal("unavailable", message, "Check the address and the network.");
}

/** The token is passed in the environment, which no process list shows, and never follows a redirect. */
function reaching({ url, access, patienceMs: silenceMs }: Remote): GitOptions {
  if (!access) return { asUser: true, silenceMs };
  const settings = [
    [`http.${url}.extraHeader`, ""],
    [`http.${url}.extraHeader`, `Authorization: ${access.header}`],
    [`http.${url}.followRedirects`, "false"],
    ["credential.helper", ""],
  ];
  const entries = settings.flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return {
    asUser: true,
    silenceMs,
    env: { GIT_CONFIG_COUNT: String(settings.length), ...Object.fromEntries(entries) },
  };
}

/** Runs a git command that talks to the remote, and once more if a short-lived token was refused. */
export async function gitAt(remote: Remote, dir: string, args: string[]): Promise<string> {
  try {
    return await git(dir, args, reaching(remote));
  } catch (error) {
    const { access } = remote;
    const isRefused = error instanceof GitFailure && unknownCaller.test(error.words);
    const header = isRefused && (await access?.renewed?.());
    if (!access || !header) throw error;
    return git(dir, args, reaching({ ...remote, access: { ...access, header } }));
  }
}
