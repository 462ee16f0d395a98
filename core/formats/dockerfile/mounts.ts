import { shellWord } from "../shell.ts";
import { expandWord } from "./instructions.ts";
import { absolutePath, type Settings } from "./stages.ts";

// The classic builder mounts nothing. So a step before the `RUN` moves away what is at the mount's place, and a step
// after it puts that back. A cache is kept from one step to the next, and is removed at the end of the build.

/** Holds what is moved away, the caches, and copies that are only looked at. */
export const scratchFolder = "/.build-mounts";

export interface Mount {
  type: string;
  /** Absolute. */
  target: string;
  options: Partial<Record<string, string>>;
}

export function readMount(typed: string, { variables, folder }: Settings): Mount {
  const pairs = expandWord(typed, variables)
    .split(",")
    .map((pair) => pair.split(/=(.*)/));
  const options: Mount["options"] = Object.fromEntries(
    pairs.map(([name = "", value = "true"]) => [name.toLowerCase(), value]),
  );
  const target = absolutePath(folder, options.target ?? options.dst ?? options.destination ?? "/");
  // A cache that starts with another stage's files is as good as a copy of them.
  return { type: options.from ? "bind" : (options.type ?? "bind"), target, options };
}

const asideOf = (index: number): string => `${scratchFolder}/aside-${index}`;
const cacheOf = ({ target, options }: Mount): string =>
  shellWord(`${scratchFolder}/cache-${encodeURIComponent(options.id ?? target)}`);

/** The script that makes a mount's place empty, or fills it from its cache. */
export function enterScript(mount: Mount, index: number): string {
  const { type, options } = mount;
  const target = shellWord(mount.target);
  const clear = `mkdir -p ${scratchFolder} "$(dirname ${target})"; [ ! -e ${target} ] || mv ${target} ${asideOf(index)}`;
  if (type === "bind") return clear;
  const mode = shellWord(options.mode ?? (type === "tmpfs" ? "1777" : "755"));
  const owner = shellWord(`${options.uid ?? 0}:${options.gid ?? 0}`);
  const fresh = `mkdir -m ${mode} ${target}; chown ${owner} ${target}`;
  const cache = cacheOf(mount);
  return `${clear}; ${type === "cache" ? `if [ -d ${cache} ]; then mv ${cache} ${target}; else ${fresh}; fi` : fresh}`;
}

export function leaveScript(mount: Mount, index: number): string {
  const [target, aside, cache] = [shellWord(mount.target), asideOf(index), cacheOf(mount)];
  const keep = mount.type === "cache" ? `rm -rf ${cache}; [ ! -d ${target} ] || mv ${target} ${cache}; ` : "";
  return `${keep}rm -rf ${target}; [ ! -e ${aside} ] && [ ! -L ${aside} ] || mv ${aside} ${target}`;
}
