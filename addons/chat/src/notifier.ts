import type { AddonStore, Notifier } from "beeverforge/addon";
import { endingMessage, reportMessage } from "./messages.ts";
import type { ChatService, Message } from "./service.ts";

/** Only this many recent deliveries are remembered, since a repeat follows the first one closely. */
const REMEMBERED = 200;

export function chatNotifier(kind: string, service: ChatService, store: AddonStore): Notifier {
  async function postOnce(id: string, message: Message): Promise<void> {
    const told = ((await store.get(`${kind} told`)) ?? []) as string[];
    if (told.includes(id)) return;
    await service.post(message);
    await store.set(`${kind} told`, [...told, id].slice(-REMEMBERED));
  }
  return {
    notify: (ending) => postOnce(`ending ${ending.jobId}`, endingMessage(ending)),
    report: (report) => postOnce(`report ${report.id}`, reportMessage(report)),
  };
}
