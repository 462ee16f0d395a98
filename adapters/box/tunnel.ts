import { request as httpRequest } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Socket } from "node:net";
import { tunnelProtocol } from "../../core/contracts/boxes/sandbox-wire.ts";

const PATIENCE_MS = 30_000;

/** Opens a plain connection to a web server in a box, through the service at `url`. */
export function openTunnel({ url, token }: { url: string; token: string }): Promise<Socket> {
  const headers = { connection: "Upgrade", upgrade: tunnelProtocol, authorization: `Bearer ${token}` };
  const request = (url.startsWith("https:") ? httpsRequest : httpRequest)(url, { headers, agent: false });
  const late = setTimeout(() => request.destroy(new Error("no answer")), PATIENCE_MS);
  return new Promise<Socket>((resolve, reject) => {
    request
      .on("error", reject)
      .once("response", ({ statusCode }) => request.destroy(new Error(`HTTP status ${statusCode}`)))
      .once("upgrade", (_, socket, early) => {
        if (early.length > 0) socket.unshift(early);
        resolve(socket.setNoDelay(true).on("error", () => {}));
      })
      .end();
  }).finally(() => clearTimeout(late));
}
