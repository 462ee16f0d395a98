import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { type BoxSpec, boxSpecSchema, type Command } from "../core/contracts/boxes/box.ts";
import type { Traffic } from "../core/contracts/boxes/network.ts";
import type { StartReply } from "../core/contracts/boxes/sandbox-wire.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { cacheKeyOf } from "../core/policy/boxes/cache-key.ts";
import { listFolder, readRecord, removeFolder, writeRecord } from "./files.ts";
import type { CommitCache } from "./git/cache.ts";
import { packHome } from "./home-files.ts";
import type { KeyedCommand } from "./keyed-command.ts";
import type { BoxKind } from "./kind.ts";
import { LiveBox } from "./live-box.ts";

/** Manages all boxes of one kind. Each has a folder under `folder`, from which a restarted sandbox recovers it. */
export class Boxes {
  private readonly boxes = new Map<string, LiveBox>();
  private readonly removals = new Map<string, Promise<void>>();

  constructor(
    readonly kind: BoxKind,
    private readonly folder: string,
    private readonly cache: CommitCache,
    private readonly closing: AbortSignal,
  ) {}

  async recover(): Promise<void> {
    this.kind.recover?.();
    for (const id of listFolder(this.folder)) {
      if (!boxSpecSchema.shape.id.safeParse(id).success) continue;
      const spec = readRecord(join(this.folder, id, "spec.json"), boxSpecSchema);
      if (spec) this.add(spec).recover();
      else await removeFolder(join(this.folder, id));
    }
  }

  async start(requested: BoxSpec, command: Command, ifKnown = false): Promise<StartReply> {
    while (this.removals.has(requested.id)) await this.removals.get(requested.id)?.catch(() => {});
    // Nothing below is awaited, so two starts of one key cannot both find it free.
    const known = this.boxes.get(requested.id);
    if (known?.holds(command.key)) return { needs: null };
    if (!known && ifKnown) return { needs: null, unknown: true };
    const spec = known?.record.spec ?? requested;
    const commits = [spec.base, spec.commit, spec.baseSupplement, spec.supplement].flatMap((it) => it ?? []);
    const needs = known?.prepared ? null : this.cache.needs(cacheKeyOf(spec), commits);
    if (!needs) (known ?? this.create(spec)).start(command);
    return { needs };
  }

  command(id: string, key: string): KeyedCommand | undefined {
    return this.boxes.get(id)?.commands.get(key);
  }

  collect(id: string): Promise<Readable | null> {
    const box = this.boxes.get(id);
    if (box && !this.removals.has(id)) return box.collect();
    throw new Refusal("not_found", `There is no box ${id}.`, "Its work is gone: run the pass again.");
  }

  async packHome(id: string, paths: string[]): Promise<Buffer> {
    const box = this.boxes.get(id);
    if (box?.prepared && !this.removals.has(id)) return packHome(await this.kind.home(box.record), paths);
    throw new Refusal("not_found", `There is no box ${id}.`, "Its conversation is gone.");
  }

  traffic(id: string): Traffic {
    const box = this.boxes.get(id);
    return (box && this.kind.traffic?.(box.record)) ?? { reached: [], blocked: [] };
  }

  async remove(id: string): Promise<void> {
    const box = this.boxes.get(id);
    if (box && !this.removals.has(id)) {
      const removal = box.remove().then(() => void this.boxes.delete(id));
      this.removals.set(
        id,
        removal.finally(() => this.removals.delete(id)),
      );
    }
    await this.removals.get(id);
  }

  list(): string[] {
    return [...this.boxes.keys()];
  }

  cacheKeys(): string[] {
    return [...this.boxes.values()].map(({ record }) => cacheKeyOf(record.spec));
  }

  private create(spec: BoxSpec): LiveBox {
    mkdirSync(join(this.folder, spec.id), { recursive: true });
    writeRecord(join(this.folder, spec.id, "spec.json"), spec);
    return this.add(spec);
  }

  private add(spec: BoxSpec): LiveBox {
    const box = new LiveBox(this.kind, { spec, folder: join(this.folder, spec.id) }, this.closing);
    this.boxes.set(spec.id, box);
    return box;
  }
}
