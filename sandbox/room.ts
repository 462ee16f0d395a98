import type { LiveBox } from "./live-box.ts";

/** The boxes of one kind. */
interface Holder {
  all(): LiveBox[];
  remove(id: string): Promise<void>;
}

/** Keeps standbys within the sandbox's capacity. The workers count the other boxes, and those never wait for a standby. */
export class Room {
  readonly holders: Holder[] = [];

  constructor(readonly capacity: number | null) {}

  get isFull(): boolean {
    return this.capacity !== null && this.holders.flatMap((it) => it.all()).length >= this.capacity;
  }

  /** Removes one standby if there is no room for another box. Returns null if there is nothing to do. */
  clear(tried: Set<LiveBox>): Promise<void> | null {
    if (!this.isFull) return null;
    for (const holder of this.holders) {
      // The newest is the one that is likely to be needed last.
      const box = holder.all().findLast((it) => it.isStandby && !tried.has(it));
      if (!box) continue;
      tried.add(box);
      return holder.remove(box.record.spec.id);
    }
    return null;
  }
}
