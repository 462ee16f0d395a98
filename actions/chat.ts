import { z } from "zod";
import { hasRole } from "../core/contracts/people.ts";
import { Refusal } from "../core/contracts/refusal.ts";
import { type ChatLink, listChatLinks, removeChatLink } from "../db/chat-links.ts";
import { issueToken, tokenLifetimesMs } from "../db/people.ts";
import { action, type Call, nothing, whole } from "./action.ts";

const visibleLinks = ({ db, person }: Call): Promise<ChatLink[]> =>
  listChatLinks(db, hasRole(person, "admin") ? undefined : person.login);

const linkFields = { channel: z.string().max(100), userId: z.string().max(200) };

export const chatActions = {
  "chat.code": action({
    summary: "A code that links the chat user who sends it to you. It works once",
    // A viewer can answer nothing, in a chat either.
    role: "operator",
    input: nothing,
    output: z.object({ code: z.string(), minutes: z.number() }),
    audit: whole,
    async run({ db, person }) {
      if (person.expiresAt)
        throw new Refusal(
          "forbidden",
          "A token that ends cannot make a link, which would outlive it.",
          "Get the code in the panel, under Settings, Account.",
        );
      return { code: await issueToken(db, person.login, "chat"), minutes: tokenLifetimesMs.chat / 60_000 };
    },
  }),

  "chat.links": action({
    summary: "The chat users that are linked to you, or for an admin to anybody",
    role: "viewer",
    input: nothing,
    output: z.array(z.object({ ...linkFields, userName: z.string(), login: z.string() })),
    run: visibleLinks,
  }),

  "chat.unlink": action({
    summary: "End one of your links at once. An admin can end anybody's",
    role: "viewer",
    input: z.strictObject(linkFields),
    output: z.object(linkFields),
    audit: whole,
    async run(call, { channel, userId }) {
      if (!(await visibleLinks(call)).some((link) => link.channel === channel && link.userId === userId))
        throw new Refusal(
          "not_found",
          `You have no link to ${userId} in ${channel}.`,
          "See: beeverforge chat links",
        );
      await removeChatLink(call.db, channel, userId);
      return { channel, userId };
    },
  }),
};
