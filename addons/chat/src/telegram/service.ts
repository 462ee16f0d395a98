import { explain, Refusal } from "beeverforge/addon";
import { Api, GrammyError, HttpError } from "grammy";
import type { ChatService } from "../service.ts";
import { telegramMessage } from "./text.ts";
import { updateHandler } from "./updates.ts";

const POLL_SECONDS = 25;

interface TelegramSettings {
  token: string;
  chat: string;
  apiUrl: string;
}

/** grammY types its signals with a polyfill, and takes Node's own just as well. */
type Signal = Parameters<Api["getUpdates"]>[1];

const remedies: Record<number, string> = {
  400: "Check TELEGRAM_CHAT. A group gets a new id when it becomes a supergroup.",
  403: "Add the bot to the chat.",
  409: "Give this installation a bot of its own, with no webhook.",
};

function refuse(error: unknown): never {
  if (!(error instanceof GrammyError)) {
    // The cause's own message is not used, since it holds the URL, and with it the token.
    const code = error instanceof HttpError && (error.error as NodeJS.ErrnoException).code;
    throw new Refusal(
      "unavailable",
      `Telegram cannot be reached: ${code || explain(error)}`,
      "Check this machine's way out.",
    );
  }
  const { error_code: status, description, parameters } = error;
  if (parameters.retry_after !== undefined)
    throw new Refusal("rate_limited", "Telegram asks for a pause.", "It goes on by itself.", {
      retryAt: Date.now() + parameters.retry_after * 1000,
    });
  if (status >= 500)
    throw new Refusal("unavailable", `Telegram answers ${description}.`, "It is tried again.");
  throw new Refusal(
    "forbidden",
    `Telegram answers ${description}.`,
    remedies[status] ?? "Check TELEGRAM_BOT_TOKEN.",
  );
}

export function telegram(
  settings: TelegramSettings,
  warn: (what: string, error: unknown) => void,
): ChatService {
  const api = new Api(settings.token, { apiRoot: settings.apiUrl, timeoutSeconds: POLL_SECONDS + 15 });
  // Telegram sends an update again until a later one is asked for.
  let offset: number | undefined;
  return {
    async post(message) {
      const { text, ...rest } = telegramMessage(message);
      const { chat, message_id } = await api.sendMessage(settings.chat, text, rest).catch(refuse);
      return { chat: String(chat.id), id: String(message_id) };
    },
    async edit({ chat, id }, message) {
      const { text, ...rest } = telegramMessage(message);
      try {
        await api.editMessageText(chat, Number(id), text, rest);
        return true;
      } catch (error) {
        if (!(error instanceof GrammyError && [400, 403].includes(error.error_code))) refuse(error);
        return error.description.includes("not modified");
      }
    },
    // grammY's own polling loop is not used, since it would hide an outage from `doctor`.
    async listen(inbound, signal) {
      const handle = updateHandler(api, inbound);
      while (!signal.aborted) {
        const wanted = {
          offset,
          timeout: POLL_SECONDS,
          allowed_updates: ["message", "callback_query"] as const,
        };
        for (const update of await api.getUpdates(wanted, signal as Signal).catch(refuse)) {
          await handle(update).catch((error) => warn("Replying in Telegram", error));
          offset = update.update_id + 1;
        }
      }
    },
    whoAmI: async () => (await api.getMe().catch(refuse)).username,
  };
}
