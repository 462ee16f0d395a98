import { randomBytes } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { isDeepStrictEqual } from "node:util";
import { type BoxSpec, boxSpecSchema, type Command } from "../core/contracts/boxes/box.ts";
import type { Traffic } from "../core/contracts/boxes/network.ts";
import type { StartReply } from "../core/contracts/boxes/sandbox-wire.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { cacheKeyOf } from "../core/policy/boxes/cache-key.ts";
import { isStandby } from "../core/policy/boxes/standby.ts";
import { listFolder, readRecord, removeFolder, writeRecord } from "./files.ts";
import type { CommitCache } from "./git/cache.ts";
import { packHome } from "./home-files.ts";
import type { KeyedCommand } from "./keyed-command.ts";
import type { BoxKind, BoxRecord } from "./kind.ts";
import { LiveBox } from "./live-box.ts";
import type { Room } from "./room.ts";

/** Manages all boxes of one kind. Each has a folder under `folder`, from which a restarted sandbox recovers it. */
export class Boxes {
  private readonly boxes = new Map<string, LiveBox>();
  private readonly removals = new Map<string, Promise<void>>();

  constructor(
    readonly kind: BoxKind,
    private readonly folder: string,
    private readonly cache: CommitCache,
    private readonly room: Room,
    private readonly closing: AbortSignal,
  ) {
    room.holders.push(this);
  }

  async recover(): Promise<void> {
    this.kind.recover?.();
    for (const name of listFolder(this.folder)) {
      if (!boxSpecSchema.shape.id.safeParse(name).success) continue;
      const folder = join(this.folder, name);
      const spec = readRecord(join(folder, "spec.json"), boxSpecSchema);
      if (!spec) await removeFolder(folder);
      else if (!isStandby(spec)) this.add({ spec, folder }).recover();
      else {
        // Nobody has watched it meanwhile. If this removal fails, the reaper's is the next.
        this.add({ spec, folder });
        this.remove(spec.id).catch(() => {});
      }
    }
  }

  async start(requested: BoxSpec, command: Command, ifKnown = false): Promise<StartReply> {
    const tried = new Set<LiveBox>();
    for (;;) {
      while (this.removals.has(requested.id)) await this.removals.get(requested.id)?.catch(() => {});
      // Nothing is awaited from here to the start, so two starts of one key cannot both find it free.
      const known = this.boxes.get(requested.id);
      if (known?.holds(command.key)) return { needs: null };
      if (!known && ifKnown) return { needs: null, unknown: true };
      const spec = known?.record.spec ?? requested;
      const needs = known?.prepared ? null : this.needsOf(spec);
      if (needs) return { needs };
      const box = known ?? this.takeStandby(spec);
      const clearing = box ? null : this.room.clear(tried);
      if (!clearing) {
        (box ?? this.create(spec, spec.id)).start(command);
        return { needs: null };
      }
      // A standby that cannot be removed must not keep this box out.
      await clearing.catch(() => {});
    }
  }

  /** Begins a standby with the base of the box `besideId`, whose commits are here. Without room, it does nothing. */
  async standBy(besideId: string, wanted: BoxSpec, credentialNames: string[]): Promise<void> {
    const earlier = this.boxes.get(wanted.id);
    if (earlier?.isStandby && !fits(earlier.record.spec, wanted)) await this.remove(wanted.id);
    await Promise.allSettled(this.room.isFull ? this.removals.values() : [this.removals.get(wanted.id)]);
    const beside = this.boxes.get(besideId);
    if (!this.kind.standBy || !isStandby(wanted) || this.boxes.has(wanted.id) || this.room.isFull) return;
    if (beside?.record.spec.base !== wanted.base) return;
    const spec = { ...wanted, baseSupplement: beside.record.spec.baseSupplement };
    // The box that took over the last standby of this id may still be there, in its folder.
    this.create(spec, `${spec.id}-${randomBytes(4).toString("hex")}`).standBy(credentialNames, beside);
  }

  /** Asks for the commits of a box that is about to be started. Once they are here, its standby checks them out. */
  expect(spec: BoxSpec): StartReply {
    const needs = this.needsOf(spec);
    const box = this.boxes.get(spec.standby ?? "");
    if (!needs && box?.isStandby && !box.isRemoved && fits(box.record.spec, spec)) box.checkOutAhead(spec);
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
    return this.all().map(({ record }) => cacheKeyOf(record.spec));
  }

  all(): LiveBox[] {
    return [...this.boxes.values()];
  }

  private needsOf(spec: BoxSpec): StartReply["needs"] {
    const commits = [spec.base, spec.commit, spec.baseSupplement, spec.supplement].flatMap((it) => it ?? []);
    return this.cache.needs(cacheKeyOf(spec), commits);
  }

  /** Gives the box its standby, if there is one that fits. One that does not fit is removed. */
  private takeStandby(spec: BoxSpec): LiveBox | null {
    const id = spec.standby ?? "";
    const box = this.boxes.get(id);
    if (!box?.isStandby || this.removals.has(id)) return null;
    if (box.isRemoved || !fits(box.record.spec, spec)) {
      this.remove(id).catch(() => {});
      return null;
    }
    box.takeOver(spec);
    this.boxes.delete(id);
    this.boxes.set(spec.id, box);
    return box;
  }

  private create(spec: BoxSpec, name: string): LiveBox {
    const folder = join(this.folder, name);
    mkdirSync(folder, { recursive: true });
    writeRecord(join(folder, "spec.json"), spec);
    return this.add({ spec, folder });
  }

  private add(record: BoxRecord): LiveBox {
    const box = new LiveBox(this.kind, record, this.closing);
    this.boxes.set(record.spec.id, box);
    return box;
  }
}

/** Whether two specs differ only in their ids and in what is checked out, which a standby leaves for later. */
function fits(standby: BoxSpec, wanted: BoxSpec): boolean {
  const rest = ({ id, commit, supplement, baseSupplement, setupBuildsSource, ...others }: BoxSpec) => others;
  return isDeepStrictEqual(rest(standby), rest(wanted));
}
