import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { z } from "zod";
import { boxSpecSchema } from "../../core/contracts/boxes/box.ts";
import { servicesSchema } from "../../core/contracts/boxes/network.ts";
import { listFolder, readRecord, writeRecord } from "../files.ts";
import type { BoxRecord, Progress } from "../kind.ts";
import { boxName } from "./containers.ts";
import type { Daemon } from "./daemon.ts";
import type { NetworkPlan } from "./network/plan.ts";
import { noteTraffic } from "./network/traffic.ts";
import { type UsableImage, usableImageSchema } from "./probe.ts";
import { needsRelay, type Site, type Surroundings } from "./surroundings.ts";

const recordSchema = z.object({
  plan: z.object({
    closed: z.boolean(),
    gateway: z.boolean(),
    proxy: z.union([z.literal("learning"), z.array(z.string())]).nullable(),
    services: servicesSchema,
  }),
  image: usableImageSchema,
  /** Of the box's container. Each start gives it a new network namespace. */
  startedAt: z.string(),
});

const fileOf = ({ folder }: BoxRecord): string => join(folder, "surroundings.json");

/** Keeps the surroundings of boxes in place, through restarts of the sandbox and of Docker. */
export class BoxSites {
  constructor(
    private readonly surroundings: Surroundings,
    private readonly onGateway?: (boxId: string, connection: Duplex) => void,
  ) {}

  async start(
    daemon: Daemon,
    box: BoxRecord,
    wanted: NetworkPlan,
    image: UsableImage,
    progress: Progress,
  ): Promise<NetworkPlan> {
    if (!needsRelay(wanted) && Object.keys(wanted.services).length === 0) return wanted;
    const site = this.site(daemon, box, wanted);
    const { State } = await daemon.docker.getContainer(site.owner).inspect();
    const plan = await this.surroundings.start(daemon, site, { image, limits: box.spec.limits }, progress);
    writeRecord(fileOf(box), { plan, image, startedAt: State.StartedAt });
    return plan;
  }

  /** Makes them anew if the box's container was started again, or they were suspended. Null if the box has none. */
  async revive(daemon: Daemon, box: BoxRecord, progress: Progress): Promise<NetworkPlan | null> {
    const record = readRecord(fileOf(box), recordSchema);
    if (!record) return null;
    const owner = boxName(daemon, box.spec.id);
    const { State } = await daemon.docker.getContainer(owner).inspect();
    if (State.StartedAt === record.startedAt) return record.plan;
    await this.surroundings.remove(daemon, owner, box.spec.services);
    return this.start(daemon, box, record.plan, record.image, progress);
  }

  /** Removes them, with all that they wrote, until `revive`. */
  async suspend(daemon: Daemon, box: BoxRecord): Promise<void> {
    const record = readRecord(fileOf(box), recordSchema);
    if (record) writeRecord(fileOf(box), { ...record, startedAt: "" });
    await this.surroundings.remove(daemon, boxName(daemon, box.spec.id), box.spec.services);
  }

  resumeAll(daemon: Daemon, boxesFolder: string): void {
    for (const id of listFolder(boxesFolder).filter((it) => boxSpecSchema.shape.id.safeParse(it).success)) {
      const folder = join(boxesFolder, id);
      const spec = readRecord(join(folder, "spec.json"), boxSpecSchema);
      const record = spec && readRecord(fileOf({ spec, folder }), recordSchema);
      if (record) this.surroundings.resume(daemon, this.site(daemon, { spec, folder }, record.plan));
    }
  }

  async remove(daemon: Daemon, box: BoxRecord): Promise<void> {
    rmSync(fileOf(box), { force: true });
    await this.surroundings.remove(daemon, boxName(daemon, box.spec.id), box.spec.services);
  }

  private site(daemon: Daemon, box: BoxRecord, plan: NetworkPlan): Site {
    return {
      owner: boxName(daemon, box.spec.id),
      plan,
      note: (list, host) => noteTraffic(box, list, host),
      onGateway: this.onGateway?.bind(null, box.spec.id),
    };
  }
}
