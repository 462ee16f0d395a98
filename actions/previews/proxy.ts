import {
  Agent,
  type ClientRequest,
  request as httpRequest,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type ServerResponse,
} from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { openTunnel } from "../../adapters/box/tunnel.ts";
import { tunnelRefused } from "../../core/contracts/boxes/sandbox-wire.ts";
import type { Project } from "../../core/contracts/projects/project.ts";
import { previewPolicy } from "../../core/policy/boxes/preview-reach.ts";
import { splice } from "../../core/splice.ts";
import type { StoredPreview } from "../../db/previews/previews.ts";
import { cookiesOf } from "./cookies.ts";

export interface Target {
  preview: StoredPreview;
  origin: string;
  project: Project;
}

/** Below the time after which common servers close an idle connection. */
const IDLE_MS = 1500;

const OF_ONE_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect)$/;
/** The server learns nothing of the visitor's network, and gives no orders to a reverse proxy or about other origins. */
const FROM_PROXIES = /^(forwarded|x-forwarded-.*|x-real-ip|cookie)$/;
const TO_PROXIES = /^(x-accel-.*|x-sendfile|alt-svc|strict-transport-security|(.+-cache|surrogate)-control)$/;

const without = (headers: IncomingHttpHeaders, names: RegExp): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !OF_ONE_HOP.test(name) && !names.test(name)));

const moved = (url: string, from: string, to: string): string =>
  url === from || url.startsWith(`${from}/`) ? to + url.slice(from.length) : url;

/** Development servers refuse every host name but those under localhost. Under any other, the server is told its own. */
function originForServer({ origin, preview }: Target): string {
  return /^http:\/\/[^:]+\.localhost(:|$)/.test(origin) ? origin : `http://localhost:${preview.port}`;
}

function headersForServer(target: Target, request: IncomingMessage): OutgoingHttpHeaders {
  const seen = originForServer(target);
  const { origin, referer, "transfer-encoding": encoding } = request.headers;
  const { others } = cookiesOf(request, target.origin);
  return {
    ...without(request.headers, FROM_PROXIES),
    host: new URL(seen).host,
    ...(encoding && { "transfer-encoding": "chunked" }),
    ...(others && { cookie: others }),
    ...(origin && { origin: moved(origin, target.origin, seen) }),
    ...(referer && { referer: moved(referer, target.origin, seen) }),
  };
}

function headersForBrowser(
  { origin, preview, project }: Target,
  { headers }: IncomingMessage,
): OutgoingHttpHeaders {
  const own = new RegExp(`^https?://(localhost|127\\.0\\.0\\.1|0\\.0\\.0\\.0):${preview.port}(?=[/?#]|$)`);
  return {
    ...without(headers, TO_PROXIES),
    ...(headers.location && { location: headers.location.replace(own, origin) }),
    // The next commit has the same addresses, and no shared cache may hand a page to somebody else.
    "cache-control": headers["cache-control"]?.includes("no-store") ? "no-store" : "private, no-cache",
    "content-security-policy": [previewPolicy(origin, project), headers["content-security-policy"] ?? []]
      .flat()
      .join(", "),
    "x-accel-buffering": "no",
  };
}

/** Passes requests on to previews, through the worker and the sandbox. What comes back is not trusted to be valid HTTP. */
export class PreviewProxy {
  private readonly agent = new Agent({ keepAlive: true, timeout: IDLE_MS });

  constructor(worker: { url: string; token: string }) {
    this.agent.createConnection = ({ host }, done) => {
      const url = `${worker.url}/previews/${host?.split(".")[0]}`;
      openTunnel({ url, token: worker.token }).then(
        (socket) => done?.(null, socket),
        (error) => done?.(error, undefined as never),
      );
      return undefined;
    };
  }

  request(target: Target, request: IncomingMessage, response: ServerResponse, onNoAnswer: () => void): void {
    const onward = this.send(target, request, headersForServer(target, request));
    let answered = false;
    onward.once("response", (reply) => {
      try {
        response.writeHead(reply.statusCode ?? 502, headersForBrowser(target, reply)).flushHeaders();
      } catch {
        return void onward.destroy();
      }
      answered = true;
      pipeline(reply, response, () => {});
    });
    onward.once("close", () => answered || response.destroyed || onNoAnswer());
    response.once("close", () => response.writableFinished || onward.destroy());
    request.pipe(onward);
  }

  upgrade(target: Target, request: IncomingMessage, socket: Duplex, early: Buffer): void {
    const upgrade = { connection: "Upgrade", upgrade: "websocket" };
    const onward = this.send(target, request, { ...headersForServer(target, request), ...upgrade });
    let accepted = false;
    onward.once("upgrade", ({ headers }, far, farEarly) => {
      accepted = true;
      const agreed = Object.entries(headers).filter(([name]) => name.startsWith("sec-websocket-"));
      const lines = [...Object.entries(upgrade), ...agreed].map(([name, value]) => `${name}: ${value}\r\n`);
      socket.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`);
      socket.write(farEarly);
      far.setTimeout(0).write(early);
      splice(socket, far);
    });
    onward
      .once("response", () => onward.destroy())
      .once("close", () => accepted || socket.end(tunnelRefused));
    socket.once("close", () => accepted || onward.destroy());
    onward.end();
  }

  private send(
    { preview }: Target,
    { method, url }: IncomingMessage,
    headers: OutgoingHttpHeaders,
  ): ClientRequest {
    // The name only keeps apart the connections to different boxes.
    const host = `${preview.id}.round-${preview.round}`;
    return httpRequest({ agent: this.agent, host, method, path: url, headers }).on("error", () => {});
  }
}
