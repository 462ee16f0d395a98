import { setTimeout as sleep } from "node:timers/promises";
import type { PanelServices } from "../../actions/action.ts";
import { deskOf } from "../../actions/people/chat-actions.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Channel, Notifier, RecipientCall } from "../../core/ports/channel.ts";
import { noteListening, type Recipient, recipientOf, saveRecipients } from "../../db/notices/recipients.ts";
import { doubling, type Try, type WorkOutcome } from "../../functions/work/kind.ts";
import { createRunner } from "../../functions/work/runner.ts";
import type { Warn } from "../log.ts";
import type { Addons } from "./load.ts";
import { within } from "./within.ts";

// Add-ons' channels live in the panel's process, since only there can an answer be sealed.

const DELIVERY_MS = 60_000;
const LONGEST_PAUSE_MS = 5 * 60_000;
/** A listener that has lasted this long is taken to work. */
const SETTLED_MS = 3000;

type Provider = Partial<Channel & Notifier>;

const backOffMs = doubling(LONGEST_PAUSE_MS);
const retryAtOf = (error: unknown): number | undefined =>
  error instanceof Refusal ? error.hints.retryAt : undefined;

async function hand(provider: Provider, call: RecipientCall): Promise<void> {
  if ("ask" in call) await provider.ask?.(call.ask);
  else if ("withdraw" in call) await provider.withdraw?.(call.withdraw, call.answered);
  else if ("notify" in call) await provider.notify?.(call.notify);
  else if (provider.report) await provider.report(call.report);
  else if (call.report.urgent) {
    const { id, project, title, message, url } = call.report;
    await provider.notify?.({ jobId: `report ${id}`, project, card: 0, title, message, url, at: Date.now() });
  }
}

/** Delivers the queue's messages, and has each channel listen. Gives the function that stops that. */
export async function startRecipients(
  services: PanelServices,
  addons: Addons,
  warn: Warn,
): Promise<() => Promise<void>> {
  const { db, locks, registry } = services;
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

  /** After a failure the whole recipient is left alone, and not only that one message. */
  const quietUntil = new Map<string, number>();

  async function deliver({
    input: { recipient, call },
    tries,
    problem,
  }: Try<"message">): Promise<WorkOutcome<"message"> | undefined> {
    const provider = all.find(({ name }) => name === recipient)?.provider;
    // Its add-on is broken, and may be back at the next start.
    if (!provider) return { problem, againAt: Date.now() + LONGEST_PAUSE_MS };
    const quiet = quietUntil.get(recipient) ?? 0;
    if (quiet > Date.now()) return { problem, againAt: quiet };
    try {
      await within(DELIVERY_MS, hand(provider, call));
    } catch (error) {
      const retryAt = retryAtOf(error);
      if (retryAt === undefined) warn(`Telling the ${recipient}`, addons.describe(error));
      quietUntil.set(recipient, retryAt ?? Date.now() + backOffMs(1));
      return { problem: addons.describe(error), againAt: retryAt ?? Date.now() + backOffMs(tries) };
    }
  }

  async function keepListening(name: string, kind: string, provider: Provider): Promise<void> {
    const note = (problem: string | null) =>
      noteListening(db, name, problem).catch((error) => warn(`The ${name}`, error));
    for (let tries = 0; !signal.aborted; ) {
      let retryAt = 0;
      const settled = setTimeout(() => {
        tries = 0;
        note(null);
      }, SETTLED_MS);
      try {
        await locks.tryHold(`listen ${name}`, async () => provider.listen?.(deskOf(services, kind), signal));
      } catch (error) {
        clearTimeout(settled);
        if (signal.aborted) return;
        warn(`Listening on the ${name}`, addons.describe(error));
        await note(addons.describe(error));
        retryAt = retryAtOf(error) ?? 0;
      }
      clearTimeout(settled);
      await sleep(Math.max(backOffMs(++tries), retryAt - Date.now()), null, { signal }).catch(() => {});
    }
  }

  const all = (["channel", "notifier"] as const).flatMap((port) =>
    addons.kindsOf(port).flatMap((kind) => open(port, kind)),
  );
  // A broken add-on may be back at the next start, and should then hear what it missed.
  await saveRecipients(
    db,
    all.map(({ name, port }) => ({ name, port })),
    !addons.broken,
  );
  const runner = createRunner(
    { ...services, warn },
    { message: { run: deliver, backOffMs, limit: 1, lane: recipientOf } },
  );
  if (all.length > 0) runner.start();
  const listening = all
    .filter(({ port, provider }) => port === "channel" && provider.listen)
    .map(({ name, kind, provider }) => keepListening(name, kind, provider));

  return async () => {
    closing.abort();
    await Promise.all([...listening, runner.close()]);
  };
}
