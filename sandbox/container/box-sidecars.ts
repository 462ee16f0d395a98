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
import { type UsableImage, usableImageSchema } from "./images/probe.ts";
import type { NetworkPlan } from "./network/plan.ts";
import { noteTraffic } from "./network/traffic.ts";
import { needsRelay, type SidecarSpec, type Sidecars } from "./sidecars.ts";

const recordSchema = z.object({
  plan: z.object({
    closed: z.boolean(),
    gateway: z.boolean(),
    inbound: z.boolean().optional(),
    proxy: z.union([z.literal("learning"), z.array(z.string())]).nullable(),
    services: servicesSchema,
  }),
  image: usableImageSchema,
  /** When the box's container started. Each start gives it a new network namespace. */
  startedAt: z.string(),
});

const fileOf = ({ folder }: BoxRecord): string => join(folder, "surroundings.json");

/** Keeps each box's relay and services running, through restarts of the sandbox and of Docker. */
export class BoxSidecars {
  constructor(
    private readonly sidecars: Sidecars,
    private readonly onGateway: (boxId: string, connection: Duplex) => void,
  ) {}

  async start(
    daemon: Daemon,
    box: BoxRecord,
    wanted: NetworkPlan,
    image: UsableImage,
    progress: Progress,
  ): Promise<NetworkPlan> {
    if (!needsRelay(wanted) && Object.keys(wanted.services).length === 0) return wanted;
    const spec = this.specOf(daemon, box, wanted);
    const { State } = await daemon.docker.getContainer(spec.owner).inspect();
    const plan = await this.sidecars.start(daemon, spec, { image, limits: box.spec.limits }, progress);
    writeRecord(fileOf(box), { plan, image, startedAt: State.StartedAt });
    return plan;
  }

  /** Recreates the sidecars if the container has restarted or they were suspended. Returns null if the box has none. */
  async revive(daemon: Daemon, box: BoxRecord, progress: Progress): Promise<NetworkPlan | null> {
    const record = readRecord(fileOf(box), recordSchema);
    if (!record) return null;
    const owner = boxName(daemon, box);
    const { State } = await daemon.docker.getContainer(owner).inspect();
    if (State.StartedAt === record.startedAt) return record.plan;
    await this.sidecars.remove(daemon, owner, box.spec.services);
    return this.start(daemon, box, record.plan, record.image, progress);
  }

  /** Removes the sidecars, with all that they wrote, until `revive` is called. */
  async suspend(daemon: Daemon, box: BoxRecord): Promise<void> {
    const record = readRecord(fileOf(box), recordSchema);
    if (record) writeRecord(fileOf(box), { ...record, startedAt: "" });
    await this.sidecars.remove(daemon, boxName(daemon, box), box.spec.services);
  }

  resumeAll(daemon: Daemon, boxesFolder: string): void {
    for (const id of listFolder(boxesFolder).filter((it) => boxSpecSchema.shape.id.safeParse(it).success)) {
      const folder = join(boxesFolder, id);
      const spec = readRecord(join(folder, "spec.json"), boxSpecSchema);
      const record = spec && readRecord(fileOf({ spec, folder }), recordSchema);
      if (record) this.sidecars.resume(daemon, this.specOf(daemon, { spec, folder }, record.plan));
    }
  }

  async remove(daemon: Daemon, box: BoxRecord): Promise<void> {
    rmSync(fileOf(box), { force: true });
    await this.sidecars.remove(daemon, boxName(daemon, box), box.spec.services);
  }

  private specOf(daemon: Daemon, box: BoxRecord, plan: NetworkPlan): SidecarSpec {
    return {
      owner: boxName(daemon, box),
      plan,
      note: (list, host) => noteTraffic(box, list, host),
      onGateway: this.onGateway.bind(null, box.spec.id),
    };
  }
}
