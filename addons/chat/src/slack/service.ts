import { WebClient } from "@slack/web-api";
import type { ChatService } from "../service.ts";
import { clientOptions, refuse, type SlackSettings, slackCode } from "./api.ts";
import { slackMessage } from "./blocks.ts";
import { listenOnSocket, type Outlets } from "./socket.ts";

const unchangeable = [
  "message_not_found",
  "cant_update_message",
  "edit_window_closed",
  "channel_not_found",
  "is_inactive",
];

export function slack(settings: SlackSettings, warn: Outlets["warn"]): ChatService {
  const web = new WebClient(settings.botToken, clientOptions(settings));
  const postEphemeral: Outlets["postEphemeral"] = (channel, user, text) =>
    web.chat.postEphemeral({ channel, user, text });
  return {
    async post(message) {
      const unadorned = { parse: "none", mrkdwn: false, unfurl_links: false, unfurl_media: false } as const;
      const { channel, ts } = await web.chat
        .postMessage({ channel: settings.channel, ...unadorned, ...slackMessage(message) })
        .catch(refuse);
      return { chat: String(channel), id: String(ts) };
    },
    edit: ({ chat, id }, message) =>
      web.chat.update({ channel: chat, ts: id, parse: "none", ...slackMessage(message) }).then(
        () => true,
        (error) => (unchangeable.includes(slackCode(error)) ? false : refuse(error)),
      ),
    listen: (inbound, signal) => listenOnSocket(settings, inbound, { postEphemeral, warn }, signal),
    whoAmI: async () => String((await web.auth.test().catch(refuse)).user),
  };
}
