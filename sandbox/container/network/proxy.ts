import { lookup } from "node:dns/promises";
import type { ServerHttp2Stream } from "node:http2";
import type { Socket } from "node:net";
import type { Traffic } from "../../../core/contracts/boxes/network.ts";
import { allows, hostEntry, isLocalHost, parseTarget } from "../../../core/policy/boxes/hosts.ts";
import { bare, dial, dialThrough, outerProxyFor } from "./dial.ts";
import type { RelayHandlers } from "./relay-link.ts";
import { answers } from "./relay-program.ts";

export interface ProxyRules {
  /** With null, the proxy only notes hosts, and the relay connects from the box's own network. */
  hosts: string[] | null;
  /** Returns a predicate for the addresses that no list of hosts can open. */
  offLimits(): Promise<(address: string) => boolean>;
  note(list: keyof Traffic, host: string): void;
}

/** Checks each connection that a box asks its proxy for, and makes it if it is allowed. */
export function proxyWith({ hosts, offLimits, note }: ProxyRules): RelayHandlers["proxy"] {
  return async (asked, stream) => {
    const target = parseTarget(asked);
    if (!target) return refuse(stream, answers.blocked, "That is not a host and a port");
    const entry = hostEntry(target);
    if (hosts === null) {
      note("reached", entry);
      const answer = { ":status": answers.dialYourself, address: bare(target), port: target.port };
      return stream.resume().respond(answer, { endStream: true });
    }
    // The list is checked before the DNS lookup, since a name can leak data to whoever serves its domain.
    if (!allows(hosts, target)) {
      note("blocked", entry);
      return refuse(
        stream,
        answers.blocked,
        `${entry} is not among the project's hosts. An operator can add it`,
      );
    }
    try {
      const outer = outerProxyFor(target);
      // Behind a company's proxy, outside names often resolve only there.
      const resolving = lookup(bare(target), { all: true }).catch((error) =>
        outer ? [] : Promise.reject(error),
      );
      const [found, isOffLimits] = await Promise.all([resolving, offLimits()]);
      if (isLocalHost(entry) || found.some(({ address }) => isOffLimits(address))) {
        note("blocked", entry);
        return refuse(stream, answers.blocked, `${entry} is the factory's own or a local address`);
      }
      const socket = await (outer ? dialThrough(outer, target) : dial(target, found));
      note("reached", entry);
      tunnel(stream, socket);
    } catch (error) {
      const { code = "no connection" } = error as NodeJS.ErrnoException;
      refuse(stream, answers.unreachable, `The sandbox cannot reach ${entry}: ${code}`);
    }
  };
}

function tunnel(stream: ServerHttp2Stream, socket: Socket): void {
  if (stream.destroyed) return void socket.destroy();
  stream.respond({ ":status": answers.connected });
  stream.pipe(socket).pipe(stream);
  stream.once("close", () => socket.destroySoon());
  socket.once("error", (error) => stream.destroy(error));
}

function refuse(stream: ServerHttp2Stream, status: number, reason: string): void {
  if (!stream.destroyed) stream.resume().respond({ ":status": status, reason }, { endStream: true });
}
