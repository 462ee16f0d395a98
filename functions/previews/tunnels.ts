import type { IncomingMessage } from "node:http";
import type { Duplex } from "node:stream";
import { openTunnel } from "../../adapters/box/tunnel.ts";
import { boxOfPreview, SERVER_KEY } from "../../core/contracts/previews.ts";
import { answerTunnel } from "../../core/splice.ts";
import { findPreview } from "../../db/previews/previews.ts";
import { forProject, type WorkerServices } from "../services.ts";
import { serversOf } from "./server.ts";

async function connectTo(services: WorkerServices, id: string): Promise<Duplex | null> {
  const preview = await findPreview(services.db, { id });
  if (preview?.state !== "running") return null;
  const { box } = await forProject(services, preview.project);
  return openTunnel(await serversOf(box).tunnel(boxOfPreview(preview), SERVER_KEY));
}

/** The panel has no way into a sandbox, so the worker carries its connections to a running preview, and to nothing else. */
export async function carryToPreview(
  services: WorkerServices,
  request: IncomingMessage,
  socket: Duplex,
): Promise<void> {
  const id = /^\/previews\/(\w+)$/.exec(request.url ?? "")?.[1];
  answerTunnel(socket, id ? await connectTo(services, id).catch(() => null) : null);
}
