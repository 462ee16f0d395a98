import { randomBytes } from "node:crypto";
import type { Duplex } from "node:stream";
import { finished } from "node:stream/promises";
import { promisify } from "node:util";
import type { Container, ContainerCreateOptions } from "dockerode";
import { captureOutput } from "../shell.ts";
import { type Daemon, unlessAbsent } from "./daemon.ts";

const patienceMs = 120_000;

/** Names a container that is not a box, such as a builder. Such containers are removed after a restart. */
export const temporaryName = (daemon: Daemon): string =>
  `${daemon.prefix}.temporary.${randomBytes(6).toString("hex")}`;

/** Creates a container for one small task of the sandbox. By default it has no capabilities and no network. */
export function createTemporary(daemon: Daemon, options: ContainerCreateOptions): Promise<Container> {
  return daemon.docker.createContainer({
    ...options,
    name: temporaryName(daemon),
    Labels: { ...daemon.labels, ...options.Labels },
    HostConfig: {
      NetworkMode: "none",
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      ReadonlyRootfs: true,
      LogConfig: { Type: "none", Config: {} },
      ...options.HostConfig,
    },
  });
}

/** dockerode's own `attach` sends its options as a body too, which the container may get as input. */
function attach({ id, modem }: Container, stdin: boolean): Promise<Duplex> {
  const request = {
    path: `/containers/${id}/attach?`,
    method: "POST",
    options: { stream: true, stdin, stdout: true, stderr: true },
    file: Buffer.alloc(0),
    hijack: true,
    isStream: true,
    statusCodes: { 200: true },
  };
  return promisify(modem.dial.bind(modem))(request) as Promise<Duplex>;
}

/** Starts a container and waits for its end. For `input`, it has to be made with `OpenStdin` and `StdinOnce`. */
export async function runToEnd(
  container: Container,
  input?: Buffer | Promise<Buffer>,
): Promise<{ code: number; stdout: Buffer }> {
  const socket = await attach(container, input !== undefined);
  try {
    const output = captureOutput();
    container.modem.demuxStream(socket, { write: output.stdout }, { write: output.stderr });
    const ended = finished(socket, { writable: false, signal: AbortSignal.timeout(patienceMs) });
    await Promise.all([ended, container.start().then(async () => input && socket.end(await input))]);
    const { StatusCode } = await container.wait();
    return { code: StatusCode, stdout: output.result(StatusCode).stdout };
  } finally {
    socket.destroy();
  }
}

export async function removeContainer(container: Container): Promise<void> {
  // `v` also removes the anonymous volumes that an image declares.
  await unlessAbsent(container.remove({ force: true, v: true }));
}
