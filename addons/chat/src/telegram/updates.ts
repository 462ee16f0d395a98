import type { Api } from "grammy";
import type { CallbackQuery, Message, Update, User } from "grammy/types";
import { fit, type Inbound } from "../service.ts";
import { ASKS_TWICE } from "./text.ts";

const SECOND_PRESS_MS = 60_000;
/** Two presses within this time are a double tap, and count as one. */
const BOUNCE_MS = 700;

const userOf = ({ id, username, first_name }: User) => ({ id: String(id), name: username ?? first_name });

export function updateHandler(api: Api, inbound: Inbound): (update: Update) => Promise<void> {
  const firstPresses = new Map<number, { data: string; at: number }>();

  function isMeant(user: number, data: string): boolean {
    const first = firstPresses.get(user);
    const since = first?.data === data ? Date.now() - first.at : Infinity;
    if (since > SECOND_PRESS_MS) firstPresses.set(user, { data, at: Date.now() });
    return since >= BOUNCE_MS && since <= SECOND_PRESS_MS;
  }

  async function onPress({ id, from, data = "" }: CallbackQuery): Promise<void> {
    const doubted = data.startsWith(ASKS_TWICE);
    const reply =
      doubted && !isMeant(from.id, data)
        ? "The message says what this does. Press the button again to go ahead."
        : await inbound.pressed(userOf(from), doubted ? data.slice(1) : data);
    await api.answerCallbackQuery(id, { text: fit(reply, 200), show_alert: true });
  }

  /** Only private chats count, since in a group a message may be sent in the group's name. */
  async function onMessage({ chat, from, text = "" }: Message): Promise<void> {
    if (chat.type !== "private" || !from) return;
    const code = /^\s*\/link(?:@\w+)?\s+(\S+)\s*$/i.exec(text)?.[1];
    const reply = code
      ? await inbound.link(userOf(from), code)
      : "Get a code in the panel, under Settings, Account. Then send: /link CODE";
    await api.sendMessage(chat.id, reply, { link_preview_options: { is_disabled: true } });
  }

  return async ({ callback_query: press, message }) => {
    if (press) await onPress(press);
    else if (message) await onMessage(message);
  };
}
