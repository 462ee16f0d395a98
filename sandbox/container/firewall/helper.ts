import { hash } from "node:crypto";
import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import { getSystemErrorName } from "node:util";
import type { Container, ContainerCreateOptions, HostConfig } from "dockerode";
import tar from "tar-stream";
import { type Daemon, unlessAbsent } from "../daemon.ts";
import { root } from "../layout.ts";
import { createTemporary, removeContainer, runToEnd } from "../temporary.ts";
import { type Programs, programsFor, repliesEnded } from "./programs.ts";

export const programPath = (name: keyof Programs): string => `${root}/${name}`;

/** A tar archive that puts programs at their paths, where only root can change them. */
export function packPrograms(programs: Partial<Programs>): Promise<Buffer> {
  const archive = tar.pack();
  archive.entry({ name: root.slice(1), type: "directory", mode: 0o755, mtime: new Date(0) });
  for (const [name, bytes] of Object.entries(programs))
    archive.entry({ name: `${root.slice(1)}/${name}`, mode: 0o755, mtime: new Date(0) }, bytes);
  archive.finalize();
  return buffer(archive);
}

const imports = new WeakMap<Daemon, Promise<string>>();

/** Returns an image with only the sandbox's own programs. Docker is asked each time, since it may be pruned. */
function helperImage(daemon: Daemon): Promise<string> {
  const ensure = async (): Promise<string> => {
    const programs = programsFor(daemon.engine.Architecture);
    if (!programs) throw new Error(`its processor is ${daemon.engine.Architecture}, not x86-64 or ARM64`);
    const archive = await packPrograms(programs);
    const repo = `${daemon.prefix}-firewall`;
    const tag = hash("sha256", archive).slice(0, 16);
    if (!(await unlessAbsent(daemon.docker.getImage(`${repo}:${tag}`).inspect()))) {
      const changes = `LABEL ${daemon.filter().label.join(" ")}`;
      await text(await daemon.docker.importImage(Readable.from([archive]), { repo, tag, changes }));
    }
    return `${repo}:${tag}`;
  };
  const image = imports.get(daemon) ?? ensure().finally(() => imports.delete(daemon));
  imports.set(daemon, image);
  return image;
}

/** Calls `use` with a container that will run one of the programs, and then removes it. */
export async function withHelper<T>(
  daemon: Daemon,
  program: keyof Programs,
  options: ContainerCreateOptions,
  use: (helper: Container) => Promise<T>,
): Promise<T> {
  const Image = await helperImage(daemon);
  const helper = await createTemporary(daemon, { ...options, Image, Entrypoint: [programPath(program)] });
  return use(helper).finally(() => removeContainer(helper));
}

/** Sends a request to the kernel from the network that `HostConfig` names, and gives the reply to `read`. */
export function askKernel<T>(
  daemon: Daemon,
  {
    program,
    request,
    HostConfig,
  }: { program: keyof Programs; request: Buffer | Promise<Buffer>; HostConfig: HostConfig },
  read: (reply: Buffer, helper: Container) => T | Promise<T>,
): Promise<T> {
  return withHelper(daemon, program, { OpenStdin: true, StdinOnce: true, HostConfig }, async (helper) => {
    const { code, stdout } = await runToEnd(helper, request);
    if (code !== repliesEnded) throw new Error(`netlink failed with ${getSystemErrorName(-code || -1)}`);
    return read(stdout, helper);
  });
}

/** Reads a file that Docker writes for a container, such as /etc/hosts, as the words of each line. */
export async function readTable(container: Container, path: string): Promise<string[][]> {
  const entries = (await container.getArchive({ path })).pipe(tar.extract());
  let content = "";
  for await (const entry of entries) content += await text(entry);
  return content.split("\n").map((line) => line.trim().split(/\s+/));
}
