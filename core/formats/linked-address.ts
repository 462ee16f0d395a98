// The addresses that a repository's own files name: a submodule's in .gitmodules, and the server's in .lfsconfig.

const WITH_SCHEME = /^((?:https?|ssh|git|git\+ssh):\/\/\w[^/]*)(.*)$/s;
const SCP_LIKE = /^((?:[\w.-]+@)?\w[\w.-]*:)(?!:|\/\/)(.*)$/s;

export const isRelative = (address: string): boolean => /^\.\.?\//.test(address);

/** The folder that an address names on this machine, if it names one. */
export const folderIn = (address: string): string | null =>
  /^(?:file:\/\/)?(\/.*)$/s.exec(address)?.[1] ?? null;

/**
 * Resolves an address that the repository at `parent` names. A relative one never leaves the parent's host. Null for
 * one that must not be followed: a remote helper's, or a folder that a repository from the network names.
 *
 * @example
 * resolveAddress("git@example.com:team/shop.git", "../ui.git"); // "git@example.com:team/ui.git"
 */
export function resolveAddress(parent: string, address: string): string | null {
  if (/\p{Cc}/u.test(address)) return null;
  if (folderIn(address)) return folderIn(parent) && folderIn(address);
  if (!isRelative(address)) return WITH_SCHEME.test(address) || SCP_LIKE.test(address) ? address : null;
  const [, host = "", path = folderIn(parent) ?? ""] =
    WITH_SCHEME.exec(parent) ?? SCP_LIKE.exec(parent) ?? [];
  const steps: string[] = [];
  for (const step of `${path}/${address}`.split("/")) {
    if (step === "..") steps.pop();
    else if (step !== "" && step !== ".") steps.push(step);
  }
  return `${host}${host.endsWith(":") && !path.startsWith("/") ? "" : "/"}${steps.join("/")}`;
}

/**
 * Gives an address on the host of `project`, a web address, in the form that the project's token is good for. Null if it
 * is on any other host, or on another web port of that machine.
 *
 * @example
 * onHostOf("https://example.com/team/shop.git", "git@example.com:team/ui.git"); // "https://example.com/team/ui.git"
 */
export function onHostOf(project: string, address: string): string | null {
  const [, host, path] = SCP_LIKE.exec(address) ?? [];
  const own = URL.parse(project);
  const other = URL.parse(host ? `ssh://${host.slice(0, -1)}/${path?.replace(/^\/+/, "")}` : address);
  if (!own || other?.hostname.toLowerCase() !== own.hostname) return null;
  if (/^https?:$/.test(other.protocol)) return other.port === own.port ? own.origin + other.pathname : null;
  // A server may live under a path, which its SSH addresses leave out.
  return own.origin + own.pathname.split("/").slice(0, -2).join("/") + other.pathname;
}
