import { setTimeout as sleep } from "node:timers/promises";
import type { Exchange } from "../core/contracts/exchange.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { openExchanges } from "../db/exchanges/exchanges.ts";
import type { Watch } from "../functions/command.ts";
import { answerExchange, failExchange, isMoot } from "../functions/passes/exchange.ts";
import type { Services } from "../functions/services.ts";
import { isTransient } from "../functions/services.ts";
import { adviserOf } from "../roles/adviser.ts";

/** They take no slot, so this is what keeps them from crowding a machine. */
const AT_ONCE = 2;
const OUTAGE_TRIES = 30;
const RETRY_MS = 1000;

async function carryOut(services: Services, id: string, watch: Watch): Promise<void> {
  const adviser = adviserOf(services.db);
  for (let tries = 1; ; tries++) {
    try {
      return await answerExchange(services, adviser, id, watch);
    } catch (error) {
      watch.closing.throwIfAborted();
      if (!(error instanceof Refusal)) services.warn(`The pass of ${id}`, error);
      if (!isTransient(error) || tries === OUTAGE_TRIES) return failExchange(services, adviser, id, error);
      await sleep(RETRY_MS, null, { signal: watch.closing });
    }
  }
}

/** Works through the open exchanges. `scan` starts those that there is room for, and ends needless diagnoses. */
export function createRunner(services: Services): { scan(): Promise<void>; close(): Promise<void> } {
  const { db, locks, warn } = services;
  const closing = new AbortController();
  const running = new Map<string, { unasked: boolean; ending: AbortController; done: Promise<unknown> }>();

  /** False if another worker has it. */
  const begin = ({ id, person }: Exchange, ending: AbortController): Promise<boolean> =>
    new Promise((taken) => {
      const done = locks
        .tryHold(`exchange ${id}`, () => {
          taken(true);
          return carryOut(services, id, { closing: closing.signal, ending: ending.signal });
        })
        .catch((error) => closing.signal.aborted || warn(`Exchange ${id}`, error))
        .finally(() => {
          running.delete(id);
          taken(false);
        });
      running.set(id, { ending, done, unasked: person === null });
    });

  return {
    async scan() {
      for (const exchange of await openExchanges(db)) {
        const known = running.get(exchange.id);
        // One place is kept for what people ask.
        const crowded = exchange.person === null && [...running.values()].some(({ unasked }) => unasked);
        if (!known && (crowded || running.size >= AT_ONCE)) continue;
        const ending = known?.ending ?? new AbortController();
        if (await isMoot(db, exchange)) ending.abort();
        if (!known) await begin(exchange, ending);
      }
    },
    async close() {
      closing.abort();
      await Promise.all([...running.values()].map(({ done }) => done));
    },
  };
}
