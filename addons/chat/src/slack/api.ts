import { LogLevel, WebAPIPlatformError, WebAPIRateLimitedError, type WebClientOptions } from "@slack/web-api";
import { explain, Refusal } from "beeverforge/addon";

export interface SlackSettings {
  botToken: string;
  appToken: string;
  channel: string;
  apiUrl: string;
}

const quiet = (): void => {};

/** The factory retries and logs, so the SDK does neither. */
export const clientOptions = ({ apiUrl }: SlackSettings): WebClientOptions => ({
  slackApiUrl: apiUrl,
  rejectRateLimitedCalls: true,
  retryConfig: { retries: 0 },
  timeout: 20_000,
  logger: {
    ...{ debug: quiet, info: quiet, warn: quiet, error: quiet, setLevel: quiet, setName: quiet },
    getLevel: () => LogLevel.ERROR,
  },
});

export const slackCode = (error: unknown): string =>
  error instanceof WebAPIPlatformError ? error.data.error : "";

const remedies: Record<string, string> = {
  channel_not_found: "Set SLACK_CHANNEL to the channel's ID, and invite the bot to it.",
  not_in_channel: "Invite the bot to the channel.",
  missing_scope: "Give the bot the scope chat:write, and the app token connections:write.",
};

export function refuse(error: unknown): never {
  if (error instanceof WebAPIRateLimitedError)
    throw new Refusal("rate_limited", "Slack asks for a pause.", "It goes on by itself.", {
      retryAt: Date.now() + error.retryAfter * 1000,
    });
  const code = slackCode(error);
  if (code)
    throw new Refusal(
      "forbidden",
      `Slack answers ${code}.`,
      remedies[code] ?? "Check SLACK_BOT_TOKEN and SLACK_APP_TOKEN.",
    );
  const cause = error instanceof Error ? explain(error) : "the connection closed";
  throw new Refusal("unavailable", `Slack cannot be reached: ${cause}`, "Check this machine's way out.");
}
