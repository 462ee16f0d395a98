import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { BoxSpec } from "../../core/contracts/boxes/box.ts";
import { type BoxKindName, boxKindSchema, offerSchema } from "../../core/contracts/boxes/sandbox-wire.ts";
import type { Check } from "../../core/contracts/projects/check.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { bestSandbox } from "../../core/policy/boxes/placement.ts";
import type { Box } from "../../core/ports/box.ts";
import type { BoxRunner, SandboxAddress } from "../../core/ports/box-runner.ts";
import { adopt, place, placedBoxes, sandboxOf, unplace } from "../../db/boxes/placements.ts";
import type { Db } from "../../db/connect.ts";
import { Connection } from "./connection.ts";
import { keepOnlyOn, removeAnyKind, runnerBox } from "./runner.ts";
import { sandboxBox } from "./sandbox.ts";

const ANSWER_MS = 5000;
/** After a request to a sandbox times out, that sandbox is skipped for this long. */
const SKIP_MS = 30_000;
/** If all sandboxes are full, a box checks this many times, twice a second, and its job then sleeps for a while. */
const PLACEMENT_TRIES = 10;
const FULL_MS = 5000;

/** Spreads boxes over several sandboxes. A box on a sandbox that is no longer listed counts as lost. */
export class SandboxPool {
  readonly #skippedUntil = new Map<string, number>();

  constructor(
    private readonly db: Db,
    readonly sandboxes: SandboxAddress[],
  ) {}

  box(kind: BoxKindName): Box {
    const box = runnerBox(this.#runner(kind), (sandbox) => sandboxBox(kind, sandbox), true);
    const locate = (id: string): Promise<void> => this.#locate(id);
    return {
      ...box,
      async start(spec, command, source) {
        await box.start(spec, command, source);
        // The standby has been taken over, or else it is of no more use. Its sandbox may be down, so nothing waits.
        if (spec.standby) box.remove(spec.standby).catch(() => {});
      },
      sendAhead: async (spec, source) => {
        // Without a standby it is not known yet which sandbox will get the box.
        const sandbox = spec.standby && (await this.#find(spec.standby));
        if (sandbox) await sandboxBox(kind, sandbox).sendAhead?.(spec, source);
      },
      async *follow(id, key, signal) {
        await locate(id);
        yield* box.follow(id, key, signal);
      },
      ...(kind === "container" && {
        standBy: async (id, standby, setupCredentials) => {
          const sandbox = await this.#find(id);
          if (!sandbox) return;
          // An earlier pass may have left one on another sandbox.
          const earlier = await this.#find(standby.id);
          if (earlier && earlier !== sandbox) await box.remove(standby.id);
          await place(this.db, standby.id, () => sandbox);
          await sandboxBox(kind, sandbox).standBy?.(id, standby, setupCredentials);
        },
      }),
      check: async (image) =>
        (await Promise.all(this.sandboxes.map((it) => this.#check(kind, it, image)))).flat(),
    };
  }

  /**
   * Adopts boxes that were made before there were several sandboxes, or before a sandbox had its present address.
   * Returns the boxes that can be removed now, and the errors of sandboxes that did not answer.
   */
  async survey(): Promise<{ boxes: string[]; failures: unknown[] }> {
    const listed = this.sandboxes.map(({ url }) => url);
    const listings = await Promise.allSettled(
      this.sandboxes.map(async (sandbox) => {
        for (const kind of boxKindSchema.options) {
          const boxes = z.array(z.string()).parse(await this.#ask(sandbox, "GET", `/kinds/${kind}/boxes`));
          await adopt(this.db, sandbox.url, boxes, listed);
        }
      }),
    );
    const silent = listed.filter((_, index) => listings[index]?.status === "rejected");
    return {
      boxes: await placedBoxes(this.db, silent),
      failures: listings.flatMap((listing) => (listing.status === "rejected" ? [listing.reason] : [])),
    };
  }

  async list(): Promise<string[]> {
    return (await this.survey()).boxes;
  }

  remove(id: string): Promise<void> {
    // Every kind's runner knows all boxes.
    return removeAnyKind(this.#runner("container"), sandboxBox, id);
  }

  async keepOnly(cacheKeys: string[]): Promise<void> {
    await keepOnlyOn(this.sandboxes, sandboxBox, cacheKeys);
  }

  #runner(kind: BoxKindName): BoxRunner {
    return {
      acquire: async (spec) => (await this.#find(spec.id)) ?? this.#place(kind, spec),
      find: (id) => this.#find(id),
      release: (id) => unplace(this.db, id),
      list: () => placedBoxes(this.db),
    };
  }

  /** Skips a sandbox that has just timed out, so that a hanging machine does not make every job wait for it. */
  async #ask(sandbox: SandboxAddress, method: string, path: string, body?: string): Promise<unknown> {
    const connection = new Connection(sandbox);
    if (Date.now() < (this.#skippedUntil.get(sandbox.url) ?? 0))
      throw connection.outage("it hung a moment ago");
    const signal = AbortSignal.timeout(ANSWER_MS);
    return connection.json(method, path, { signal, body }).finally(() => {
      if (signal.aborted) this.#skippedUntil.set(sandbox.url, Date.now() + SKIP_MS);
    });
  }

  /** A sandbox that is down gives no checks here, since the installation's own checks report it. */
  async #check(kind: BoxKindName, sandbox: SandboxAddress, image: string | null): Promise<Check[]> {
    const checks = await this.#ask(sandbox, "GET", `/kinds/${kind}/boxes`).then(
      () => sandboxBox(kind, sandbox).check(image),
      () => [],
    );
    return checks.map((it) => ({ ...it, name: `${it.name} at ${sandbox.url}` }));
  }

  async #find(id: string): Promise<SandboxAddress | null> {
    const url = await sandboxOf(this.db, id);
    return this.sandboxes.find((it) => it.url === url) ?? null;
  }

  /** A box counts as lost only once every sandbox has said that it does not have it. */
  async #locate(id: string): Promise<void> {
    if (await this.#find(id)) return;
    const { failures } = await this.survey();
    if (failures.length > 0 && !(await this.#find(id))) throw failures[0];
  }

  async #place(kind: BoxKindName, spec: BoxSpec): Promise<SandboxAddress> {
    const replies = await Promise.allSettled(
      this.sandboxes.map(async (sandbox) => ({
        sandbox,
        ...offerSchema.parse(await this.#ask(sandbox, "POST", `/kinds/${kind}/offer`, JSON.stringify(spec))),
      })),
    );
    const offers = replies.flatMap((reply) => (reply.status === "fulfilled" ? [reply.value] : []));
    if (offers.length === 0) {
      const reasons = replies.map((reply) => "reason" in reply && reply.reason);
      if (reasons.every((it) => it instanceof Refusal && it.code === "invalid")) throw reasons[0];
      const causes = reasons.map((reason) => explain(reason).split("\n")[0]);
      throw new Refusal(
        "unavailable",
        `No sandbox can take a box.\n${causes.join("\n")}`,
        "Check that they run.",
      );
    }
    const standby = spec.standby === undefined ? null : await this.#find(spec.standby);
    const choose = (held: Map<string, number>) => {
      const candidates = offers.map((offer) => ({ ...offer, boxes: held.get(offer.sandbox.url) ?? 0 }));
      return (bestSandbox(candidates.filter((it) => it.sandbox === standby)) ?? bestSandbox(candidates))
        ?.sandbox;
    };
    for (let look = 0; look < PLACEMENT_TRIES; look++) {
      const sandbox = await place(this.db, spec.id, choose);
      if (sandbox) return sandbox;
      await sleep(500);
    }
    const hints = { retryAt: Date.now() + FULL_MS, full: true };
    throw new Refusal(
      "unavailable",
      "Every sandbox that answers is full.",
      "It goes on when one has room.",
      hints,
    );
  }
}
