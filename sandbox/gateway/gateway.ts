import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { BoxKindName } from "../../core/contracts/boxes/sandbox-wire.ts";
import { explain, httpStatus, Refusal } from "../../core/contracts/refusal.ts";
import {
  type Grant,
  gatewayStandIns,
  type Reading,
  type Trouble,
} from "../../core/contracts/spending/gateway.ts";
import { type McpGrant, mcpPath } from "../../core/contracts/spending/mcp-grant.ts";
import { readRecord, writeRecord } from "../files.ts";
import type { KeyedCommand } from "../keyed-command.ts";
import type { BoxKind } from "../kind.ts";
import { forward } from "./forward.ts";
import { forwardMcp, McpGrants } from "./mcp.ts";
import { Meter } from "./meter.ts";
import { passToken, readToken } from "./tokens.ts";
import { Upstreams } from "./upstream.ts";

/** This limits all of a pass's open requests together. It is also Anthropic's limit for one request. */
const MOST_BODY_MB = 32;
const LONG_POLL_MS = 1000;
const READ_DELAY_MS = 100;

const unanswered: Trouble = {
  kind: "outage",
  reason: "The agent was stopped after a long silence, in which a request to its model was still open.",
  resetsAt: null,
  final: false,
};

interface Pass {
  command: KeyedCommand;
  meter: Meter;
  mcp: McpGrants;
  bodyBytes: number;
  open: Set<AbortController>;
}

interface GatewayOptions {
  stateDir: string;
  /** Signs the passes' tokens. */
  secret: string;
  find(kind: BoxKindName, boxId: string, key: string): KeyedCommand | undefined;
}

/** The proxy from boxes to models and MCP servers. It adds the keys, and meters and caps the cost: see README.md. */
export class Gateway {
  private readonly passes = new WeakMap<KeyedCommand, Pass>();
  /** Maps each relayed connection to its box. Any other connection came over loopback. */
  private readonly relayed = new WeakMap<Duplex, string>();
  private readonly upstreams = new Upstreams();
  private readonly server = createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, (request, response) => {
    this.ready.then(() => this.serve(request, response)).catch((error: unknown) => refuse(response, error));
  });
  private ready: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: GatewayOptions) {}

  /** Listens on the same port as before a restart, since running boxes use it. Requests wait for `recover`. */
  async start(recover: () => Promise<unknown>): Promise<void> {
    const file = join(this.options.stateDir, "gateway.json");
    const listen = (port: number) => once(this.server.listen(port, "127.0.0.1"), "listening");
    this.ready = listen(readRecord(file, z.object({ port: z.int() }))?.port ?? 0)
      .catch(() => listen(0))
      .then(() => writeRecord(file, { port: this.port() }))
      .then(recover);
    await this.ready;
  }

  /** The address for process boxes. */
  readonly loopbackUrl = (): string => `http://127.0.0.1:${this.port()}`;

  /** Takes a connection from a container's relay. */
  readonly accept = (boxId: string, connection: Duplex): void => {
    this.relayed.set(connection, boxId);
    this.server.emit("connection", connection);
  };

  /** Wraps a kind of box, so that its commands get the gateway's address and their token in place of placeholders. */
  serving(kind: BoxKind): BoxKind {
    const launch: BoxKind["launch"] = (box, run, program, record) => {
      if (!box.spec.gateway) return kind.launch(box, run, program, record);
      const url = kind.gatewayUrl();
      const token = passToken(this.options.secret, box.spec.id, run.name);
      const placed = (text: string): string => text.replaceAll(gatewayStandIns.url, url);
      const env = Object.entries(program.env).map(([name, value]) => [
        name,
        placed(value).replaceAll(gatewayStandIns.token, token),
      ]);
      return kind.launch(
        box,
        run,
        { ...program, argv: program.argv.map(placed), env: Object.fromEntries(env) },
        record,
      );
    };
    return { ...kind, launch };
  }

  grant(command: KeyedCommand, grant: Grant): void {
    this.passOf(command).meter.give(grant);
  }

  grantMcp(command: KeyedCommand, servers: McpGrant[]): void {
    this.passOf(command).mcp.give(servers);
  }

  /** Long-polls for a reading other than `seen`. Once the command has ended, the reading is final. */
  async read(command: KeyedCommand, seen: string | undefined): Promise<Reading> {
    const { meter, open } = this.passOf(command);
    if (command.ending) while (open.size > 0) await sleep(5);
    await meter.until(({ version }) => version !== seen, AbortSignal.timeout(LONG_POLL_MS)).catch(() => {});
    // The reply is delayed so as not to slow the request that caused the change, unless one waits for the worker.
    if (seen && meter.reading().wantedUsd === null) await sleep(READ_DELAY_MS);
    return meter.reading();
  }

  close(): void {
    this.server.close();
    this.server.closeAllConnections();
    this.upstreams.close();
  }

  private port(): number {
    return (this.server.address() as AddressInfo).port;
  }

  private passOf(command: KeyedCommand): Pass {
    const known = this.passes.get(command);
    if (known) return known;
    const pass: Pass = {
      command,
      meter: new Meter(join(command.folder, "meter.jsonl")),
      mcp: new McpGrants(),
      bodyBytes: 0,
      open: new Set(),
    };
    this.passes.set(command, pass);
    command.ended.then(() => {
      for (const request of pass.open) request.abort();
    });
    return pass;
  }

  private authenticate({ headers, socket }: IncomingMessage): Pass {
    const named = readToken(this.options.secret, String(headers["x-api-key"] || headers.authorization));
    const from = this.relayed.get(socket);
    const own = named && (from === undefined || from === named.boxId);
    const command =
      own && this.options.find(from === undefined ? "process" : "container", named.boxId, named.key);
    if (command && !command.ending) return this.passOf(command);
    const remedy = "A token is good for one pass, and only from that pass's box.";
    throw new Refusal("unauthenticated", "The gateway does not take this token.", remedy);
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const pass = this.authenticate(request);
    const toMcp = request.url?.startsWith(mcpPath);
    const gone = new AbortController();
    const { signal } = gone;
    signal.addEventListener("abort", () => {
      request.destroy();
      response.destroy();
    });
    response.once("close", () => response.writableFinished || gone.abort());
    pass.open.add(gone);
    const chunks: Buffer[] = [];
    let bytes = 0;
    try {
      let fits = true;
      // An oversized body is still read to its end, since a client does not see a refusal while it is sending.
      for await (const chunk of request) {
        fits &&= pass.bodyBytes + chunk.length <= MOST_BODY_MB * 1024 * 1024;
        if (!fits) continue;
        chunks.push(chunk);
        bytes += chunk.length;
        pass.bodyBytes += chunk.length;
      }
      if (!fits)
        throw new Refusal(
          "too_large",
          `A pass's open requests may have ${MOST_BODY_MB} MB in all.`,
          "Send less.",
        );
      const exchange = { request, body: Buffer.concat(chunks.splice(0)), response, signal };
      if (toMcp) await forwardMcp(exchange, pass.mcp, this.upstreams);
      else await forward(exchange, pass.meter, this.upstreams);
    } finally {
      if (!toMcp && signal.aborted && pass.command.wentSilent()) pass.meter.note(unanswered);
      pass.bodyBytes -= bytes;
      pass.open.delete(gone);
    }
  }
}

/** Sends an error that clients of all three protocols understand. If the reply has begun, it can only be cut off. */
function refuse(response: ServerResponse, error: unknown): void {
  if (response.headersSent || response.destroyed) return void response.destroy();
  const code = error instanceof Refusal ? error.code : "unavailable";
  response.writeHead(httpStatus[code], { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error: { type: code, message: explain(error) } }));
}
