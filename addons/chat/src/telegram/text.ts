import type { InlineKeyboardMarkup, MessageEntity } from "grammy/types";
import { fit, type Message } from "../service.ts";

const MESSAGE_UNITS = 4096;

/** Callback data has room for only 64 bytes, so this mark just says that the button needs a confirmation. */
export const ASKS_TWICE = "!";

interface Written {
  text: string;
  entities: MessageEntity[];
  reply_markup: InlineKeyboardMarkup;
  link_preview_options: { is_disabled: true };
}

/** Fits texts into `units` together. Short texts stay whole, and the long ones share what is left. */
function fitAll(texts: string[], units: number): string[] {
  let [room, left] = [units, texts.length];
  for (const { length } of texts.toSorted((a, b) => a.length - b.length))
    if (length <= room / left) [room, left] = [room - length, left - 1];
  return left === 0 ? texts : texts.map((text) => fit(text, Math.floor(room / left)));
}

/**
 * No `parse_mode` is set, so nothing has to be escaped. Untrusted text is `pre`, in which Telegram makes no mentions,
 * commands or links. The panel's address is in the text, since a button cannot lead to a private address.
 */
export function telegramMessage({ heading, texts, buttons, links, url }: Message): Written {
  const foot = [
    ...buttons.flatMap(({ label, consequence }) => (consequence ? `${label}: ${consequence}` : [])),
    ...(url ? [links.length > 0 ? `In the panel: ${links.join(", ")}\n${url}` : url] : []),
  ].join("\n");
  const entities: MessageEntity[] = [{ type: "bold", offset: 0, length: heading.length }];
  let text = heading;
  for (const part of fitAll(texts, MESSAGE_UNITS - heading.length - foot.length - 2 * (texts.length + 1))) {
    entities.push({ type: "pre", offset: text.length + 2, length: part.length });
    text += `\n\n${part}`;
  }
  return {
    text: foot ? `${text}\n\n${foot}` : text,
    entities,
    link_preview_options: { is_disabled: true },
    reply_markup: {
      inline_keyboard: buttons.map(({ label, value, consequence }) => [
        { text: label, callback_data: consequence ? ASKS_TWICE + value : value },
      ]),
    },
  };
}
