export interface Target {
  /** An IPv6 address is in brackets. */
  host: string;
  port: number;
}

const webPorts = [80, 443];

/** Reads `host:port`, percent-encoded or not. What it lets through is fit to show in a shell command. */
export function parseTarget(text: string): Target | null {
  const plain = text.toLowerCase().replaceAll("%3a", ":").replace("%5b", "[").replace("%5d", "]");
  const [, host, port] =
    /^([a-z0-9_][a-z0-9_.-]{0,252}?|\[[0-9a-f:.]{2,45}\])\.?:(\d{1,5})$/.exec(plain) ?? [];
  return host && Number(port) >= 1 && Number(port) <= 65535 ? { host, port: Number(port) } : null;
}

/** The entry of a project's hosts that allows this target. */
export const hostEntry = ({ host, port }: Target): string =>
  webPorts.includes(port) ? host : `${host}:${port}`;

export function allows(entries: readonly string[], { host, port }: Target): boolean {
  return entries.some((entry) => {
    const [, name = "", only] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
    const named = name.startsWith("*.") ? host.endsWith(name.slice(1)) : host === name;
    return named && (only ? Number(only) === port : webPorts.includes(port));
  });
}

/** Whether a list covers an entry that `hostEntry` gave. */
export function covers(entries: readonly string[], entry: string): boolean {
  const target = parseTarget(entry) ?? parseTarget(`${entry}:443`);
  return target !== null && allows(entries, target);
}

/** These name the box or its host, which no list can open. Other names are judged when they are resolved. */
export const isLocalHost = (entry: string): boolean =>
  /^(host\.docker\.internal|(.+\.)?localhost|(0|127|169\.254)\.[\d.]+|\[::1?\])(:\d+)?$/.test(entry);
