import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { type BoxSpec, type Command, endingSchema } from "../core/contracts/boxes/box.ts";
import { isStandby } from "../core/policy/boxes/standby.ts";
import { Queue } from "../core/queue.ts";
import { DiskLimit } from "./disk-limit.ts";
import { listFolder, readRecord, removeFolder, writeRecord } from "./files.ts";
import { KeyedCommand } from "./keyed-command.ts";
import type { BoxKind, BoxRecord, SetupFailure } from "./kind.ts";

const preparedSchema = z.object({ failure: endingSchema.nullable() });

const baseLookMs = 250;

/** One box: prepared once, then running its commands one at a time. */
export class LiveBox {
  readonly commands = new Map<string, KeyedCommand>();
  private readonly queue = new Queue();
  private readonly preparedFile: string;
  private disk: DiskLimit;
  /** Aborted when the box is being removed. */
  private readonly removed = new AbortController();

  constructor(
    private readonly kind: BoxKind,
    readonly record: BoxRecord,
    private readonly closing: AbortSignal,
  ) {
    this.preparedFile = join(record.folder, "prepared.json");
    this.disk = new DiskLimit(kind, record, this.prepared === null);
  }

  get prepared(): z.infer<typeof preparedSchema> | null {
    return readRecord(this.preparedFile, preparedSchema);
  }

  get isStandby(): boolean {
    return isStandby(this.record.spec);
  }

  /** True from the first try to remove it, even if that failed. */
  get isRemoved(): boolean {
    return this.removed.signal.aborted;
  }

  /** Begins a standby. If its base is missing, `beside` is building it, so it tries once more after that. */
  standBy(credentialNames: string[], beside: LiveBox): void {
    const overLimit = new AbortController();
    const signal = AbortSignal.any([this.removed.signal, this.closing, overLimit.signal]);
    const attempt = async (): Promise<boolean | undefined> =>
      this.kind.standBy?.(this.record, credentialNames, { log() {}, signal });
    const begin = async (): Promise<void> => {
      if (await attempt()) return;
      // Once it is taken over it waits no longer, since its own preparation can build the base.
      while (this.isStandby && !beside.prepared) await sleep(baseLookMs, null, { signal });
      if (this.isStandby) await attempt();
    };
    // Whatever fails here fails again when the box is prepared, and is reported then.
    const { disk } = this;
    this.queue.add(() =>
      disk.during(
        begin,
        () => overLimit.abort(),
        () => {},
      ),
    );
  }

  /** If this fails, the standby is not taken over, and a new box then finds out why. */
  checkOutAhead(spec: BoxSpec): void {
    this.queue.add(async () => this.kind.checkOutAhead?.(this.record, spec)).catch(() => {});
  }

  /** Turns a standby into the box of this spec. */
  takeOver(spec: BoxSpec): void {
    writeRecord(join(this.record.folder, "spec.json"), spec);
    this.record.spec = spec;
    this.disk = new DiskLimit(this.kind, this.record, true);
  }

  /** Recovers the box after a restart of the sandbox. */
  recover(): void {
    // Its `setup` may still be running. If this removal fails, the next preparation or removal tries again.
    if (!this.prepared) this.queue.add(() => this.kind.destroy(this.record));
    for (const key of listFolder(join(this.record.folder, "commands"))) {
      const command = new KeyedCommand(this.kind, this.record, key, this.disk, this.closing);
      this.commands.set(key, command);
      command.recover();
      if (!command.ending) this.queue.add(() => command.supervise());
    }
  }

  /** Whether starting this key would only attach to it. */
  holds(key: string): boolean {
    const command = this.commands.get(key);
    return command !== undefined && command.ending?.end !== "not_started";
  }

  start(command: Command): void {
    const keyed = new KeyedCommand(this.kind, this.record, command.key, this.disk, this.closing);
    const triedBefore = this.commands.size > 0;
    keyed.accept();
    this.commands.set(command.key, keyed);
    this.queue.add(() =>
      keyed.execute(command, (log, signal) => this.prepare(command, log, signal, triedBefore)),
    );
  }

  async collect(): Promise<Readable | null> {
    return this.prepared ? this.kind.collect(this.record) : null;
  }

  async remove(): Promise<void> {
    this.removed.abort();
    await Promise.all([...this.commands.values()].map((command) => command.kill()));
    await this.queue.add(() => this.kind.destroy(this.record));
    // The spec goes first, so that after a crash a half-removed folder is not mistaken for a box.
    rmSync(join(this.record.folder, "spec.json"), { force: true });
    await removeFolder(this.record.folder);
  }

  /** Prepares the box, and returns the failure if its setup failed. */
  private async prepare(
    { setupCredentials }: Command,
    log: string,
    signal: AbortSignal,
    triedBefore: boolean,
  ): Promise<SetupFailure | null> {
    let { prepared } = this;
    if (!prepared) {
      if (triedBefore) await this.kind.destroy(this.record);
      prepared = { failure: await this.kind.prepare(this.record, log, signal, setupCredentials) };
      signal.throwIfAborted();
      writeRecord(this.preparedFile, prepared);
    }
    const { failure } = prepared;
    return failure?.end === "setup_failed" && !this.record.spec.tolerateSetupFailure ? failure : null;
  }
}
