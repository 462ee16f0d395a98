import { isAbsolute } from "node:path";
import { Refusal } from "../../core/contracts/refusal.ts";
import { maskAddress } from "../../core/formats/address-secrets.ts";
import { folderIn } from "../../core/formats/linked-address.ts";
import type { Remote } from "../../core/ports/forge.ts";
import { GitFailure, type GitOptions, git } from "./run.ts";

const unknownCaller = /could not read (Username|Password)|Authentication failed|error: 401/i;
const denied = new RegExp(
  `${unknownCaller.source}|Permission denied|Host key|not found|error: (403|30\\d)`,
  "i",
);

export const isDenied = (words: string): boolean => denied.test(words);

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

/** Names a repository that answers but is of a kind that cannot be fetched. */
export async function refuseUnfetchable(remote: Remote, error: unknown): Promise<never> {
  const url = maskAddress(remote.url);
  if (error instanceof GitFailure && /mismatched algorithms|object format/.test(error.words))
    throw new Refusal(
      "conflict",
      `${url} is a SHA-256 repository, and the factory works only with SHA-1.`,
      "Use a SHA-1 copy. Run git init --object-format=sha1 in a new folder, and then there: git -C OLD fast-export --all | git fast-import",
    );
  const folder = folderIn(remote.url);
  const filters = ["config", "--get-regexp", "^remote\\..*\\.promisor$", "true"];
  const promisor = folder && (await git(folder, filters, { asUser: true }).catch(() => ""));
  const upstream = /^remote\.(.+)\.promisor/.exec(promisor ?? "")?.[1];
  if (!upstream) refuseUnreachable(remote, error);
  throw new Refusal(
    "conflict",
    `${url} is a partial clone, which lacks files of its history.`,
    `Run this there: git config --unset remote.${upstream}.partialclonefilter; git fetch --refetch ${upstream}`,
  );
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
