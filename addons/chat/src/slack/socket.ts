import { SocketModeClient } from "@slack/socket-mode";
import { z } from "beeverforge/addon";
import type { Inbound } from "../service.ts";
import { clientOptions, refuse, type SlackSettings } from "./api.ts";
import { ANSWER_ACTION, escaped } from "./blocks.ts";

interface Envelope {
  body: unknown;
  ack(reply?: object): Promise<void>;
}

export interface Outlets {
  /** Shows a text to one user. */
  postEphemeral(channel: string, user: string, text: string): Promise<unknown>;
  warn(what: string, error: unknown): void;
}

const pressSchema = z.object({
  user: z.object({ id: z.string(), username: z.string().optional() }),
  channel: z.object({ id: z.string() }),
  actions: z.tuple([z.object({ action_id: z.string().startsWith(ANSWER_ACTION), value: z.string() })]),
});
const commandSchema = z.object({
  command: z.string(),
  text: z.string().default(""),
  user_id: z.string(),
  user_name: z.string().optional(),
});

async function onPress({ body, ack }: Envelope, inbound: Inbound, { postEphemeral }: Outlets): Promise<void> {
  // Slack wants an acknowledgement within three seconds, even for a button that is only a link.
  await ack();
  const { data } = pressSchema.safeParse(body);
  if (!data) return;
  const { id, username = id } = data.user;
  await postEphemeral(
    data.channel.id,
    id,
    escaped(await inbound.pressed({ id, name: username }, data.actions[0].value)),
  );
}

async function onCommand({ body, ack }: Envelope, inbound: Inbound): Promise<void> {
  const { command, text, user_id: id, user_name: name = id } = commandSchema.parse(body);
  // A code that is pasted from the panel often comes in backticks.
  const code = /^\s*link\s+`?([^\s`]+)`?\s*$/i.exec(text)?.[1];
  const reply = code
    ? await inbound.link({ id, name }, code)
    : `Get a code in the panel, under Settings, Account. Then send: ${command} link CODE`;
  await ack({ text: escaped(reply) });
}

/** Listens on one connection until Slack or the signal ends it. The factory then opens the next. */
export async function listenOnSocket(
  settings: SlackSettings,
  inbound: Inbound,
  outlets: Outlets,
  signal: AbortSignal,
): Promise<void> {
  const options = clientOptions(settings);
  const socket = new SocketModeClient({
    appToken: settings.appToken,
    autoReconnectEnabled: false,
    clientOptions: options,
    logger: options.logger,
  });
  const warn = (error: unknown): void => outlets.warn("Replying in Slack", error);
  socket.on("interactive", (envelope: Envelope) => onPress(envelope, inbound, outlets).catch(warn));
  socket.on("slash_commands", (envelope: Envelope) => onCommand(envelope, inbound).catch(warn));
  const close = (): void => void socket.disconnect().catch(warn);
  signal.addEventListener("abort", close);
  try {
    const ended = new Promise((resolve) => socket.once("disconnected", resolve));
    await socket.start().catch(refuse);
    if (signal.aborted) close();
    await ended;
  } finally {
    signal.removeEventListener("abort", close);
  }
}
