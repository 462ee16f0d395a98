import { hash, randomBytes } from "node:crypto";
import { createReadStream } from "node:fs";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { MountSettings } from "dockerode";
import tar from "tar-stream";
import { z } from "zod";
import { readRecord, writeRecord } from "../files.ts";
import type { Progress } from "../kind.ts";
import { SharedWork } from "../shared-work.ts";
import { type Contents, filesOf } from "../toolbox/contents.ts";
import { ticking } from "../toolbox/ticking.ts";
import type { Toolbox } from "../toolbox/toolbox.ts";
import type { ToolName } from "../toolbox/tools.ts";
import { withIdleContainer } from "./containers.ts";
import { type Daemon, unlessAbsent } from "./daemon.ts";
import type { UsableImage } from "./images/probe.ts";
import { toolFolder } from "./layout.ts";

/** By tool and platform: the volume, and a hash of the list of files that it was filled from. */
const filledSchema = z.record(z.string(), z.object({ volume: z.string(), source: z.string() }));

/**
 * A volume for each tool and platform. Each attempt to fill one takes a new name, and that name is recorded
 * only when the copy is complete, so a half-filled volume is never mounted.
 */
export class ToolboxVolumes {
  private readonly fills = new SharedWork<string>();
  private readonly recordFile: string;

  constructor(
    stateDir: string,
    private readonly toolbox: Toolbox,
  ) {
    this.recordFile = join(stateDir, "toolbox-volumes.json");
  }

  async mount(
    daemon: Daemon,
    tool: ToolName,
    image: UsableImage,
    progress: Progress,
  ): Promise<MountSettings> {
    const slot = `${tool}-${image.platform}`;
    const volume = await this.fills.join(slot, progress, async (shared) => {
      const contents = await this.toolbox.find(tool, image.platform, shared);
      const source = hash("sha256", JSON.stringify([filesOf(contents), contents.scripts]));
      const known = this.filled()[slot];
      if (known?.source === source && (await exists(daemon, known.volume))) return known.volume;

      shared.log(`Copying ${tool} into the toolbox\n`);
      const fresh = `${daemon.prefix}.toolbox.${slot}.${randomBytes(4).toString("hex")}`;
      await fill(daemon, fresh, image.id, { tool, contents }, shared);
      writeRecord(this.recordFile, { ...this.filled(), [slot]: { volume: fresh, source } });
      return fresh;
    });
    return { Type: "volume", Source: volume, Target: toolFolder(tool), ReadOnly: true };
  }

  /** Removes half-filled and replaced volumes. Docker refuses to remove one that is in use. */
  async removeStrays(daemon: Daemon): Promise<void> {
    const kept = Object.values(this.filled()).map(({ volume }) => volume);
    const { Volumes } = await daemon.docker.listVolumes({ filters: daemon.filter() });
    const strays = (Volumes ?? []).filter(({ Name }) => !kept.includes(Name));
    await Promise.allSettled(strays.map(({ Name }) => daemon.docker.getVolume(Name).remove()));
  }

  private filled(): z.infer<typeof filledSchema> {
    return readRecord(this.recordFile, filledSchema) ?? {};
  }
}

/** Docker makes an empty, unlabelled volume when a container names one that was pruned. */
async function exists(daemon: Daemon, name: string): Promise<boolean> {
  const volume = await unlessAbsent(daemon.docker.getVolume(name).inspect());
  return volume !== null && daemon.owns(volume.Labels);
}

async function fill(
  daemon: Daemon,
  volume: string,
  image: string,
  { tool, contents }: { tool: ToolName; contents: Contents },
  progress: Progress,
): Promise<void> {
  await daemon.docker.createVolume({ Name: volume, Labels: daemon.labels });
  const target = toolFolder(tool);
  const files = filesOf(contents);
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let copied = 0;
  const archive = tar.pack();

  async function pack(): Promise<void> {
    const folders = new Set(["."]);
    const addFolder = (name: string): void => {
      if (folders.has(name)) return;
      folders.add(name);
      addFolder(dirname(name));
      // Docker would create a missing folder without access for the box's user.
      archive.entry({ name, type: "directory", mode: 0o755 });
    };
    for (const [name, text] of Object.entries(contents.scripts)) archive.entry({ name, mode: 0o755 }, text);
    for (const { name, source, size } of files) {
      addFolder(dirname(name));
      const file = createReadStream(source).on("data", (chunk) => {
        copied += chunk.length;
      });
      await pipeline(file, archive.entry({ name, size, mode: 0o755 }));
    }
    archive.finalize();
  }

  const copy = withIdleContainer(
    daemon,
    image,
    [{ Type: "volume", Source: volume, Target: target }],
    (container) => Promise.all([pack(), container.putArchive(Readable.from(archive), { path: target })]),
  );
  await ticking(copy, progress, () => `${megabytes(copied)} of ${megabytes(total)} MB`);
}

const megabytes = (bytes: number): number => Math.round(bytes / 1024 / 1024);
