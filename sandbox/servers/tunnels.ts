import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { type BoxKindName, boxKindSchema } from "../../core/contracts/boxes/sandbox-wire.ts";
import { answerTunnel } from "../../core/splice.ts";
import type { Boxes } from "../boxes.ts";
import { hasToken } from "../token.ts";

const tunnelPath = /^\/kinds\/([^/]+)\/boxes\/([^/]+)\/commands\/([^/]+)\/tunnel$/;

/** Turns an upgrade request into a connection to the web server that it names. No other port can be reached. */
export function tunnels(token: string, kinds: Record<BoxKindName, Boxes>) {
  return async (request: IncomingMessage, socket: Duplex, early: Buffer): Promise<void> => {
    socket.on("error", () => {});
    const [, kindName, id = "", key = ""] = tunnelPath.exec(request.url ?? "") ?? [];
    const kind = boxKindSchema.safeParse(kindName).data;
    const command = kind && hasToken(request.headers.authorization, token) && kinds[kind].command(id, key);
    const far = command && !command.ending && (await command.server?.connect().catch(() => null));
    if (early.length > 0) socket.unshift(early);
    answerTunnel(socket, far || null);
  };
}
