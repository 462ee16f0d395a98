import { setTimeout as sleep } from "node:timers/promises";
import type { Facilities } from "../../actions/action.ts";
import { deskOf } from "../../actions/people/chat-actions.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Channel, Notifier, Parcel } from "../../core/ports/channel.ts";
import {
  closeDelivery,
  deferDelivery,
  nextDelivery,
  noteListening,
  type Recipient,
  saveRecipients,
} from "../../db/notices/outbox.ts";
import { routine } from "../../functions/routine.ts";
import type { Warn } from "../log.ts";
import type { Addons } from "./load.ts";
import { within } from "./within.ts";

// Add-ons' channels live in the panel's process, since only there can an answer be sealed.

const POLL_MS = 2000;
const DELIVERY_MS = 60_000;
const LONGEST_PAUSE_MS = 5 * 60_000;
/** A listener that has lasted this long is taken to work. */
const SETTLED_MS = 3000;

type Provider = Partial<Channel & Notifier>;

const pauseAfter = (tries: number): number => Math.min(1000 * 2 ** tries, LONGEST_PAUSE_MS);

const retryAtOf = (error: unknown): number | undefined =>
  error instanceof Refusal ? error.hints.retryAt : undefined;

async function hand(provider: Provider, parcel: Parcel): Promise<void> {
  if ("ask" in parcel) await provider.ask?.(parcel.ask);
  else if ("withdraw" in parcel) await provider.withdraw?.(parcel.withdraw, parcel.answered);
  else if ("notify" in parcel) await provider.notify?.(parcel.notify);
  else if (provider.report) await provider.report(parcel.report);
  else if (parcel.report.urgent) {
    const { id, project, title, message, url } = parcel.report;
    await provider.notify?.({ jobId: `report ${id}`, project, card: 0, title, message, url, at: Date.now() });
  }
}

/** Empties each recipient's outbox, and has each channel listen. Gives the function that stops that. */
export async function startCourier(
  facilities: Facilities,
  addons: Addons,
  warn: Warn,
): Promise<() => Promise<void>> {
  const { db, locks, registry, changes } = facilities;
  const closing = new AbortController();
  const { signal } = closing;

  function open(port: Recipient["port"], kind: string): (Recipient & { kind: string; provider: Provider })[] {
    const recipient = { name: `${port} ${kind}`, port, kind };
    try {
      const provider = registry.pick(port, kind)({ db });
      return provider ? [{ ...recipient, provider }] : [];
    } catch (error) {
      // What is meant for it is kept, and doctor says why.
      const fail = (): Promise<never> => Promise.reject(error);
      return [
        { ...recipient, provider: { ask: fail, withdraw: fail, notify: fail, report: fail, listen: fail } },
      ];
    }
  }

  /** Gives the milliseconds for which the recipient wants no more. */
  async function deliver(name: string, provider: Provider): Promise<number> {
    for (
      let delivery = await nextDelivery(db, name);
      delivery && !signal.aborted;
      delivery = await nextDelivery(db, name)
    ) {
      // First, so that a message which ends the process does not do so again at once.
      await deferDelivery(db, delivery, Date.now() + pauseAfter(delivery.tries), delivery.problem);
      try {
        await within(DELIVERY_MS, hand(provider, delivery.parcel));
      } catch (error) {
        const retryAt = retryAtOf(error);
        await deferDelivery(
          db,
          delivery,
          retryAt ?? Date.now() + pauseAfter(delivery.tries),
          addons.describe(error),
        );
        if (retryAt === undefined) warn(`Telling the ${name}`, addons.describe(error));
        return retryAt ?? Date.now() + pauseAfter(0);
      }
      await closeDelivery(db, delivery);
    }
    return 0;
  }

  function carrier(name: string, provider: Provider) {
    let quietUntil = 0;
    const work = async (): Promise<number | undefined> => {
      if (Date.now() >= quietUntil)
        quietUntil = (await locks.tryHold(`deliver ${name}`, () => deliver(name, provider)))?.value ?? 0;
      return quietUntil > 0 ? quietUntil - Date.now() : undefined;
    };
    return routine(POLL_MS, work, (error) => warn(`Telling the ${name}`, error));
  }

  async function keepListening(name: string, kind: string, provider: Provider): Promise<void> {
    const note = (problem: string | null) =>
      noteListening(db, name, problem).catch((error) => warn(`The ${name}`, error));
    for (let tries = 0; !signal.aborted; ) {
      let quietUntil = 0;
      const settled = setTimeout(() => {
        tries = 0;
        note(null);
      }, SETTLED_MS);
      try {
        await locks.tryHold(`listen ${name}`, async () =>
          provider.listen?.(deskOf(facilities, kind), signal),
        );
      } catch (error) {
        clearTimeout(settled);
        if (signal.aborted) return;
        warn(`Listening on the ${name}`, addons.describe(error));
        await note(addons.describe(error));
        quietUntil = retryAtOf(error) ?? 0;
      }
      clearTimeout(settled);
      await sleep(Math.max(pauseAfter(tries++), quietUntil - Date.now()), null, { signal }).catch(() => {});
    }
  }

  const all = (["channel", "notifier"] as const).flatMap((port) =>
    addons.kindsOf(port).flatMap((kind) => open(port, kind)),
  );
  // A broken add-on may be back at the next start, and should then hear what it missed.
  await locks.hold("announce", () =>
    saveRecipients(
      db,
      all.map(({ name, port }) => ({ name, port })),
      !addons.broken,
    ),
  );
  const carriers = all.map(({ name, provider }) => carrier(name, provider));
  const listening = all
    .filter(({ port, provider }) => port === "channel" && provider.listen)
    .map(({ name, kind, provider }) => keepListening(name, kind, provider));
  const unsubscribe = changes.subscribe(({ topic }) => {
    if (topic === "outbox") for (const { poke } of carriers) poke();
  });
  return async () => {
    unsubscribe();
    closing.abort();
    await Promise.all([...listening, ...carriers.map(({ close }) => close())]);
  };
}
