export interface Target {
  /** An IPv6 address is in brackets. */
  host: string;
  port: number;
}

const webPorts = [80, 443];

/** Reads `host:port`, percent-encoded or not. What it accepts is safe to show in a shell command. */
export function parseTarget(text: string): Target | null {
  const plain = text.toLowerCase().replaceAll("%3a", ":").replace("%5b", "[").replace("%5d", "]");
  const [, host, port] =
    /^([a-z0-9_][a-z0-9_.-]{0,252}?|\[[0-9a-f:.]{2,45}\])\.?:(\d{1,5})$/.exec(plain) ?? [];
  return host && Number(port) >= 1 && Number(port) <= 65535 ? { host, port: Number(port) } : null;
}

/** The entry of a project's hosts that allows this target. */
export const hostEntry = ({ host, port }: Target): string =>
  webPorts.includes(port) ? host : `${host}:${port}`;

/** Returns a target for each port that an entry allows. The host may start with `*.`. */
export function targetsOf(entry: string): Target[] {
  const [, host = "", only] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  return (only ? [Number(only)] : webPorts).map((port) => ({ host, port }));
}

export function allows(entries: readonly string[], { host, port }: Target): boolean {
  return entries
    .flatMap(targetsOf)
    .some(
      (it) =>
        it.port === port && (it.host.startsWith("*.") ? host.endsWith(it.host.slice(1)) : host === it.host),
    );
}

/** Whether a list covers an entry that `hostEntry` gave. */
export function covers(entries: readonly string[], entry: string): boolean {
  const target = parseTarget(entry) ?? parseTarget(`${entry}:443`);
  return target !== null && allows(entries, target);
}

/** Matches a port of Docker's machine, which an open box reaches if its project lists it. */
export const isHostPort = (entry: string): boolean => /^host\.docker\.internal:\d+$/.test(entry);

/** Matches names of the box or its host, which a restricted box never reaches. Others are checked when resolved. */
export const isLocalHost = (entry: string): boolean =>
  /^(host\.docker\.internal|(.+\.)?localhost|(0|127|169\.254)\.[\d.]+|\[::1?\])(:\d+)?$/.test(entry);
