import { once, setMaxListeners } from "node:events";
import { mkdirSync, realpathSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { addAbortSignal } from "node:stream";
import { getRequestListener } from "@hono/node-server";
import { limits } from "../core/contracts/limits.ts";
import { explain, Refusal } from "../core/contracts/refusal.ts";
import { Boxes } from "./boxes.ts";
import { Images } from "./container/images/images.ts";
import { containerKind } from "./container/kind.ts";
import { Gateway } from "./gateway/gateway.ts";
import { CommitCache } from "./git/cache.ts";
import { processKind } from "./process/kind.ts";
import { Room } from "./room.ts";
import { sandboxRoutes } from "./routes.ts";
import { tunnels } from "./servers/tunnels.ts";
import { switchedOff } from "./switched-off.ts";
import { Toolbox } from "./toolbox/toolbox.ts";

const RETENTION_MS = 60 * 60_000;

interface SandboxSettings {
  host: string;
  /** With 0, the system picks a free port. */
  port: number;
  token: string;
  stateDir: string;
  /** With null, the image is built from docker/box.Dockerfile on first use. */
  defaultImage: string | null;
  /** A local folder of agent CLIs, for machines with no network. */
  toolboxDir: string | null;
  /** The installed package's folder. */
  packageRoot: string;
  /** The most boxes that this sandbox is given, if there are several sandboxes. */
  capacity?: number;
  /** A prepared base is removed when it has not been used for this long. */
  keepBasesMs: number;
  /** With false, process boxes are refused. */
  processBoxes: boolean;
}

/** Starts the sandbox service and takes over the boxes in `stateDir`. `close` leaves boxes running. */
export async function startSandbox(
  settings: SandboxSettings,
): Promise<{ port: number; close(): Promise<void> }> {
  if (!settings.token) {
    throw new Refusal(
      "invalid",
      "The sandbox has no token, so anyone could use it.",
      "Give it a long random one.",
    );
  }
  mkdirSync(settings.stateDir, { recursive: true, mode: 0o700 });
  // A box's processes are recognized by paths, which the system reports without symbolic links.
  const stateDir = realpathSync(settings.stateDir);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);

  const cache = new CommitCache(join(stateDir, "commits"));
  const toolbox = new Toolbox(join(stateDir, "toolbox"), settings.toolboxDir, settings.packageRoot);
  const images = new Images(settings.defaultImage, settings.packageRoot);
  const boxesFolder = join(stateDir, "container");
  const gateway: Gateway = new Gateway({
    stateDir,
    secret: settings.token,
    find: (kind, boxId, key) => kinds[kind].command(boxId, key),
  });
  const containers = containerKind({
    stateDir,
    boxesFolder,
    cache,
    toolbox,
    images,
    closing: closing.signal,
    onGateway: gateway.accept,
  });
  const onHost = processKind(cache, toolbox, gateway.loopbackUrl);
  const processes = settings.processBoxes ? onHost : switchedOff(onHost);
  const room = new Room(settings.capacity ?? null);
  const kinds = {
    container: new Boxes(gateway.serving(containers), boxesFolder, cache, room, closing.signal),
    process: new Boxes(gateway.serving(processes), join(stateDir, "process"), cache, room, closing.signal),
  };

  const photographer = join(settings.packageRoot, "dist/photographer.js");
  const app = sandboxRoutes(settings.token, kinds, cache, gateway, photographer, settings.capacity);
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false });
  // The first upload of a large repository may take longer than Node allows a request.
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    recovered.then(
      () => listener(request, response),
      () => response.destroy(),
    );
  });
  const tunnel = tunnels(settings.token, kinds);
  server.on("upgrade", (request, socket, early) => {
    // `closeAllConnections` leaves out those that were upgraded.
    tunnel(request, addAbortSignal(closing.signal, socket), early);
  });
  server.keepAliveTimeout = limits.idleConnectionMs;
  let retention: NodeJS.Timeout | undefined;
  const close = async (): Promise<void> => {
    clearInterval(retention);
    closing.abort();
    gateway.close();
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  };

  // The port is opened first, so that a second sandbox that is started by mistake fails before it touches anything.
  const recovered = once(server.listen(settings.port, settings.host), "listening").then(async () => {
    await Promise.all([cache.discardUploads(), toolbox.discardDownloads()]);
    await gateway.start(() => Promise.all(Object.values(kinds).map((boxes) => boxes.recover())));
  });
  await recovered.catch(async (error: unknown) => {
    await close();
    throw new Refusal(
      "unavailable",
      `The sandbox could not start on ${settings.host}:${settings.port}: ${explain(error)}`,
      `Check that the port is free and that ${stateDir} is writable.`,
    );
  });
  // Docker may be down. The next round tries again.
  const drop = () => containers.dropBases?.(Date.now() - settings.keepBasesMs).catch(() => {});
  retention = setInterval(drop, RETENTION_MS);
  drop();
  return { port: (server.address() as AddressInfo).port, close };
}
