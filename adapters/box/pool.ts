import type { BoxSpec } from "../../core/contracts/box.ts";
import type { Check } from "../../core/contracts/check.ts";
import { explain, Refusal } from "../../core/contracts/refusal.ts";
import { type BoxKindName, boxKindSchema, offerSchema } from "../../core/contracts/sandbox-wire.ts";
import { bestSandbox } from "../../core/policy/placement.ts";
import type { Box } from "../../core/ports/box.ts";
import type { BoxRunner, SandboxAddress } from "../../core/ports/box-runner.ts";
import type { Db } from "../../db/connect.ts";
import { adopt, place, placedBoxes, sandboxOf, unplace } from "../../db/placements.ts";
import { Connection } from "./connection.ts";
import { runnerBox } from "./runner.ts";
import { sandboxBox } from "./sandbox.ts";

const ANSWER_MS = 5000;
const FULL_MS = 3000;

const promptly = (): RequestInit => ({ signal: AbortSignal.timeout(ANSWER_MS) });

/** Several sandbox services. A box on one that is no longer listed counts as lost. */
export class SandboxPool {
  constructor(
    private readonly db: Db,
    readonly sandboxes: SandboxAddress[],
  ) {}

  box(kind: BoxKindName): Box {
    const check = async (image: string | null): Promise<Check[]> => {
      const each = this.sandboxes.map(async (sandbox) => {
        // One that is down is named by the installation's own checks.
        const checks = await sandboxBox(kind, sandbox)
          .check(image)
          .catch(() => []);
        return checks.map((it) => ({ ...it, name: `${it.name} at ${sandbox.url}` }));
      });
      return (await Promise.all(each)).flat();
    };
    return { ...runnerBox(this.#runner(kind), (sandbox) => sandboxBox(kind, sandbox)), check };
  }

  /** Takes on boxes from before there were several sandboxes, or from before a restore. Gives every box's id. */
  async survey(): Promise<string[]> {
    const listings = this.sandboxes.flatMap((sandbox) =>
      boxKindSchema.options.map(async (kind) => {
        const boxes = await new Connection(sandbox)
          .json("GET", `/kinds/${kind}/boxes`, promptly())
          .catch(() => []);
        await adopt(this.db, sandbox.url, boxes as string[]);
      }),
    );
    await Promise.all(listings);
    return placedBoxes(this.db);
  }

  /** Removes a box of any kind. */
  async remove(id: string): Promise<void> {
    const sandbox = await this.#find(id);
    for (const kind of boxKindSchema.options) if (sandbox) await sandboxBox(kind, sandbox).remove(id);
    await unplace(this.db, id);
  }

  #runner(kind: BoxKindName): BoxRunner {
    return {
      acquire: async (spec) => (await this.#find(spec.id)) ?? this.#place(kind, spec),
      find: (id) => this.#find(id),
      release: (id) => unplace(this.db, id),
      list: () => placedBoxes(this.db),
    };
  }

  async #find(id: string): Promise<SandboxAddress | null> {
    const url = await sandboxOf(this.db, id);
    return this.sandboxes.find((it) => it.url === url) ?? null;
  }

  async #place(kind: BoxKindName, spec: BoxSpec): Promise<SandboxAddress> {
    const replies = await Promise.allSettled(
      this.sandboxes.map(async (sandbox) => {
        const request = { ...promptly(), body: JSON.stringify(spec) };
        return {
          ...sandbox,
          ...offerSchema.parse(await new Connection(sandbox).json("POST", `/kinds/${kind}/offer`, request)),
        };
      }),
    );
    const offers = replies.flatMap((reply) => (reply.status === "fulfilled" ? [reply.value] : []));
    if (offers.length === 0) {
      const causes = replies.map((reply) => explain("reason" in reply && reply.reason).split("\n")[0]);
      throw new Refusal(
        "unavailable",
        `No sandbox can take a box.\n${causes.join("\n")}`,
        "Check that they run.",
      );
    }
    const url = await place(this.db, spec.id, (held) => {
      const best = bestSandbox(offers.map((offer) => ({ ...offer, boxes: held.get(offer.url) ?? 0 })));
      if (best) return best.url;
      throw new Refusal(
        "unavailable",
        "Every sandbox that answers is full.",
        "It goes on when one has room.",
        {
          retryAt: Date.now() + FULL_MS,
        },
      );
    });
    return { url, token: offers.find((it) => it.url === url)?.token ?? "" };
  }
}
