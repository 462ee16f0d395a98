import { randomUUID } from "node:crypto";
import { WebSocketServer } from "ws";
import { eventually } from "../support/waiting.ts";
import { chatState, serve } from "./chat-server.ts";

// Slack's Web API and Socket Mode, as far as the add-on uses them.

const [BOT, APP, CHANNEL] = ["xoxb-dummy-for-the-tests", "xapp-dummy-for-the-tests", "C0TEST"];

function blockProblems(blocks) {
  const problems = [];
  const within = (object, most, what) =>
    (object.text.length > 0 && object.text.length <= most && object.text.isWellFormed()) ||
    problems.push(what);
  if (blocks.length > 50) problems.push("blocks");
  for (const { type, text, elements = [] } of blocks) {
    if (text) within(text, type === "header" ? 150 : 3000, type);
    if (type === "actions" && (elements.length < 1 || elements.length > 25)) problems.push("elements");
    if (new Set(elements.map((it) => it.action_id)).size < elements.length) problems.push("action_id");
    for (const { text, value = "", confirm } of elements) {
      within(text, 75, "button");
      if (value.length > 2000) problems.push("value");
      for (const [part, most] of Object.entries(
        confirm ? { title: 100, text: 300, confirm: 30, deny: 30 } : {},
      ))
        within(confirm[part], most, `confirm ${part}`);
    }
  }
  return problems;
}

function shown({ text, blocks }) {
  const texts = blocks.flatMap((block) => block.text ?? []);
  const elements = blocks.flatMap((block) => block.elements ?? []);
  const marked = [text, ...texts.filter(({ type }) => type === "mrkdwn").map((it) => it.text)];
  return {
    text: texts.map((it) => it.text).join("\n"),
    parts: texts.slice(1).map((it) => it.text),
    /** Mentions and links that Slack would make. */
    live: marked.flatMap((it) => it.match(/<[^>]*>/g) ?? []),
    buttons: elements.filter(({ url }) => !url).map((it) => ({ ...it, label: it.text.text })),
    links: elements
      .filter(({ url }) => url)
      .map((it) => `${it.text.text} ${it.url}`)
      .join("\n"),
  };
}

export async function startSlack() {
  const chat = chatState();
  const whispers = {};
  let posted = 0;
  const acks = new Map();
  const refused = (error) => ({ ok: false, error });

  function write({ channel, ts, text, blocks: json }) {
    const blocks = JSON.parse(json);
    if (channel !== CHANNEL) return refused("channel_not_found");
    const problems = [...blockProblems(blocks), ...(text.length > 4000 ? ["text"] : [])];
    chat.breaches.push(...problems);
    if (problems.length > 0) return refused("invalid_blocks");
    const message = ts ? chat.messages.find(({ id }) => id === ts) : { id: `1700000000.${++posted}` };
    if (!message) return refused("message_not_found");
    Object.assign(message, shown({ text, blocks }));
    if (!ts) chat.messages.push(message);
    return { ok: true, channel, ts: message.id };
  }

  const methods = {
    "auth.test": () => ({ ok: true, user: "beeverforge" }),
    "apps.connections.open": () => ({ ok: true, url: `${url.replace("http", "ws")}/link` }),
    "chat.postMessage": write,
    "chat.update": write,
    "chat.postEphemeral": ({ user, text }) => {
      whispers[user] = [...(whispers[user] ?? []), text];
      return { ok: true };
    },
  };
  const { server, url, stop } = await serve(({ url, headers }, body) => {
    const method = url.split("/").at(-1);
    if (chat.down) return [503, {}];
    if (headers.authorization !== `Bearer ${method.startsWith("apps.") ? APP : BOT}`)
      return [200, refused("invalid_auth")];
    const seconds = methods[method] === write && chat.throttled();
    if (seconds) return [429, refused("ratelimited"), { "retry-after": String(seconds) }];
    return [
      200,
      methods[method]?.(Object.fromEntries(new URLSearchParams(body))) ?? refused("unknown_method"),
    ];
  });
  const sockets = new WebSocketServer({ server }).on("connection", (socket) => {
    socket.on("message", (data) => acks.set(JSON.parse(data).envelope_id, JSON.parse(data)));
    socket.send(JSON.stringify({ type: "hello", num_connections: 1 }));
  });
  const connection = () =>
    eventually(() => [...sockets.clients].find((it) => it.readyState === 1 && !it.retired));

  async function deliver(type, payload) {
    const envelope_id = randomUUID();
    (await connection()).send(JSON.stringify({ type, envelope_id, payload, accepts_response_payload: true }));
    return eventually(() => acks.get(envelope_id));
  }

  return Object.assign(chat, {
    env: { SLACK_BOT_TOKEN: BOT, SLACK_APP_TOKEN: APP, SLACK_CHANNEL: CHANNEL, SLACK_API_URL: `${url}/api/` },
    /** Each gives what that user is told. */
    async press(user, { action_id, value }) {
      const id = `U${user}`;
      await deliver("interactive", {
        type: "block_actions",
        user: { id, username: `user${user}` },
        channel: { id: CHANNEL },
        actions: [{ type: "button", action_id, value }],
      });
      return eventually(() => whispers[id]?.shift());
    },
    link: async (user, code) =>
      (
        await deliver("slash_commands", {
          command: "/beeverforge",
          text: `link ${code}`,
          user_id: `U${user}`,
          user_name: `user${user}`,
        })
      ).payload.text,
    /** Slack does this every few hours. */
    async interrupt() {
      Object.assign(await connection(), { retired: true }).send(
        JSON.stringify({ type: "disconnect", reason: "refresh_requested" }),
      );
    },
    stop() {
      for (const socket of sockets.clients) socket.terminate();
      stop();
    },
  });
}
