import { setTimeout as sleep } from "node:timers/promises";
import { eventually } from "../support/waiting.ts";
import { chatState, serve } from "./chat-server.ts";

// Telegram's Bot API, as far as the add-on uses it.

const [TOKEN, GROUP] = ["12345:dummy-for-the-tests", -100123];

function shown({ text, entities = [], parse_mode, reply_markup }) {
  const pre = entities.filter(({ type }) => type === "pre");
  const outside = pre.reduceRight(
    (rest, { offset, length }) => rest.slice(0, offset) + rest.slice(offset + length),
    text,
  );
  return {
    text,
    parts: pre.map(({ offset, length }) => text.slice(offset, offset + length)),
    /** Mentions, commands and markup that Telegram would make. */
    live: [...(outside.match(/(?<=\s)[@/]\w+/g) ?? []), ...(parse_mode ? [parse_mode] : [])],
    buttons: (reply_markup?.inline_keyboard ?? []).flat().map((it) => ({ ...it, label: it.text })),
    links: outside,
  };
}

function problemOf({ text, entities = [], reply_markup }) {
  if (!text.isWellFormed()) return "strings must be encoded in UTF-8";
  if (text.length < 1 || text.length > 4096) return "message is too long";
  if (entities.some(({ offset, length }) => offset + length > text.length))
    return "entity ends after the text";
  const buttons = reply_markup?.inline_keyboard.flat() ?? [];
  if (buttons.some(({ callback_data = "" }) => Buffer.byteLength(callback_data) > 64))
    return "BUTTON_DATA_INVALID";
}

export async function startTelegram() {
  const chat = chatState();
  const replies = new Map();
  let [updates, lastId, poll] = [[], 0, null];
  const refused = (error_code, description, parameters) => [
    error_code,
    { ok: false, error_code, description, parameters },
  ];
  const ok = (result) => [200, { ok: true, result }];
  const breach = (problem) => chat.breaches.push(problem) && refused(400, `Bad Request: ${problem}`);

  function write(sent) {
    const { chat_id, message_id } = sent;
    if (problemOf(sent)) return breach(problemOf(sent));
    if (chat_id > 0) return ok(replies.set(`to ${chat_id}`, sent.text) && { message_id: ++lastId });
    if (Number(chat_id) !== GROUP) return refused(400, "Bad Request: chat not found");
    const retry_after = chat.throttled();
    if (retry_after) return refused(429, `Too Many Requests: retry after ${retry_after}`, { retry_after });
    const message = message_id ? chat.messages.find(({ id }) => id === message_id) : { id: ++lastId };
    if (!message) return refused(400, "Bad Request: message to edit not found");
    if (JSON.stringify({ id: message.id, ...shown(sent) }) === JSON.stringify(message))
      return refused(400, "Bad Request: message is not modified");
    Object.assign(message, shown(sent));
    if (!message_id) chat.messages.push(message);
    return ok({ message_id: message.id, chat: { id: GROUP } });
  }

  const methods = {
    getMe: () => ok({ id: 12345, is_bot: true, username: "beeverforge" }),
    sendMessage: write,
    editMessageText: write,
    answerCallbackQuery: ({ callback_query_id, text }) =>
      text.length > 200 ? breach("MESSAGE_TOO_LONG") : ok(Boolean(replies.set(callback_query_id, text))),
    async getUpdates({ offset = 0, timeout }, response) {
      poll = response;
      updates = updates.filter(({ update_id }) => update_id >= offset);
      for (
        const end = Date.now() + timeout * 1000;
        !updates.length && !response.destroyed && Date.now() < end;
      )
        await sleep(25);
      return ok(updates);
    },
  };
  const { url, stop } = await serve((request, body, response) => {
    const [, bot, method] = request.url.split("/");
    if (chat.down) return refused(502, "Bad Gateway");
    if (bot !== `bot${TOKEN}`) return refused(401, "Unauthorized");
    return methods[method]?.(JSON.parse(body || "{}"), response) ?? refused(404, "Not Found");
  });

  const from = (id) => ({ id, is_bot: false, first_name: `user${id}` });
  function deliver(update, key) {
    replies.delete(key);
    updates.push({ update_id: ++lastId, ...update });
    return eventually(() => replies.get(key));
  }

  return Object.assign(chat, {
    env: { TELEGRAM_BOT_TOKEN: TOKEN, TELEGRAM_CHAT: String(GROUP), TELEGRAM_API_URL: url },
    /** Each gives what that user is told. */
    press(user, { callback_data: data }) {
      const id = `press ${++lastId}`;
      return deliver({ callback_query: { id, from: from(user), chat_instance: "1", data } }, id);
    },
    link: (user, code) =>
      deliver(
        { message: { from: from(user), chat: { id: user, type: "private" }, text: `/link ${code}` } },
        `to ${user}`,
      ),
    interrupt: () => poll?.destroy(),
    stop,
  });
}
