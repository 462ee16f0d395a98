import { type AddonContext, type Check, defineAddon, explain, Refusal, z } from "beeverforge/addon";
import { chatChannel } from "./channel.ts";
import { chatNotifier } from "./notifier.ts";
import { paced } from "./paced.ts";
import type { ChatService } from "./service.ts";
import { slack } from "./slack/service.ts";
import { telegram } from "./telegram/service.ts";

const address = z.url({ protocol: /^https?$/ });

const needs = {
  slack: ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_CHANNEL"],
  telegram: ["TELEGRAM_BOT_TOKEN", "TELEGRAM_CHAT"],
} as const;
type Kind = keyof typeof needs;
const kinds = Object.keys(needs) as Kind[];

const settings = z.object({
  SLACK_BOT_TOKEN: z.string().startsWith("xoxb-", "Give the bot token, which starts with xoxb-").optional(),
  SLACK_APP_TOKEN: z
    .string()
    .startsWith("xapp-", "Give the app-level token, which starts with xapp-")
    .optional(),
  SLACK_CHANNEL: z.string().optional(),
  SLACK_API_URL: address.default("https://slack.com/api/"),
  TELEGRAM_BOT_TOKEN: z
    .string()
    .regex(/^\d+:[\w-]+$/, "Give the token as BotFather shows it")
    .optional(),
  TELEGRAM_CHAT: z.string().optional(),
  TELEGRAM_API_URL: address.default("https://api.telegram.org").transform((url) => url.replace(/\/+$/, "")),
});
type Context = AddonContext<z.output<typeof settings>>;

/** A service is null if one of its settings is missing. */
function servicesOf({ settings, warn }: Context): Record<Kind, ChatService | null> {
  const { SLACK_BOT_TOKEN: botToken, SLACK_APP_TOKEN: appToken, SLACK_CHANNEL: channel } = settings;
  const { TELEGRAM_BOT_TOKEN: token, TELEGRAM_CHAT: chat } = settings;
  return {
    slack:
      botToken && appToken && channel
        ? paced(slack({ botToken, appToken, channel, apiUrl: settings.SLACK_API_URL }, warn))
        : null,
    telegram:
      token && chat ? paced(telegram({ token, chat, apiUrl: settings.TELEGRAM_API_URL }, warn)) : null,
  };
}

async function checkOf(name: Kind, context: Context): Promise<Check> {
  const service = servicesOf(context)[name];
  if (!service) {
    const missing = needs[name].filter((key) => !context.settings[key]).join(", ");
    return {
      name,
      status: "warning",
      message: `It is off, for lack of ${missing}.`,
      remedy: "Set that in addons.env.",
    };
  }
  try {
    return { name, status: "ok", message: `It answers as ${await service.whoAmI()}.` };
  } catch (error) {
    const { message, remedy } =
      error instanceof Refusal
        ? error
        : { message: explain(error), remedy: "Check its settings in addons.env." };
    return { name, status: "failed", message, remedy };
  }
}

export default defineAddon({
  name: "chat",
  settings,
  register(registry, context) {
    for (const [kind, service] of Object.entries(servicesOf(context)))
      registry
        .register("channel", kind, () => service && chatChannel(kind, service, context))
        .register("notifier", kind, () => service && chatNotifier(kind, service, context.store));
  },
  check(context) {
    const begun = kinds.filter((kind) => needs[kind].some((key) => context.settings[key]));
    return Promise.all((begun.length > 0 ? begun : kinds).map((kind) => checkOf(kind, context)));
  },
});
