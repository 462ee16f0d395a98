import { type OptionKey, releaseOptions } from "../../core/contracts/jobs/wait.ts";
import { type Caller, scopesUpTo } from "../../core/contracts/people.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { cardUrl } from "../../core/formats/links.ts";
import type { ChannelUser, Desk } from "../../core/ports/channel.ts";
import { readJob } from "../../db/jobs/journal.ts";
import { recordAudit } from "../../db/people/audit.ts";
import { linkedPerson, saveChatLink } from "../../db/people/chat-links.ts";
import { spendToken } from "../../db/people/people.ts";
import type { PanelServices } from "../action.ts";
import { namesIn } from "../audit/names.ts";
import { perform } from "../catalog.ts";

/** The door of one channel. Its users are nobody until they are linked, and then only their person. */
export function deskOf(services: PanelServices, channel: string): Desk {
  const { db, publicUrl } = services;
  const LINKING = `Get a code at ${publicUrl}/settings/account and send it to the bot.`;

  async function turnAway(
    user: ChannelUser,
    action: string,
    input: object,
    refusal: Refusal,
  ): Promise<never> {
    const person = (await linkedPerson(db, channel, user.id))?.login ?? `${channel}:${user.id}`;
    const names = { ...(await namesIn(db, input)), userName: user.name.slice(0, 200) };
    await recordAudit(db, { person, channel, action, input, names, refusal: refusal.message });
    throw refusal;
  }

  return {
    async link(user, code) {
      const link = { channel, userId: user.id, userName: user.name.slice(0, 200) };
      const before = await linkedPerson(db, channel, user.id);
      // A refusal undoes the transaction, so that the code can still be used.
      const login = await db
        .transaction(async (tx) => {
          const login = await spendToken(tx, code.trim(), "chat");
          if (!login || (await saveChatLink(tx, { ...link, login }))) return login;
          throw new Refusal(
            "conflict",
            `You are linked to ${before?.login ?? "another person"} already.`,
            `That person or an admin can end the link at ${publicUrl}/settings/account. Then send the code again.`,
          );
        })
        .catch((error) =>
          error instanceof Refusal ? turnAway(user, "chat.link", link, error) : Promise.reject(error),
        );
      if (!login)
        throw new Refusal(
          "unauthenticated",
          "That code is wrong, used or too old.",
          before ? `You are still linked to ${before.login}.` : LINKING,
        );
      await recordAudit(db, { person: login, channel, action: "chat.link", input: link, refusal: null });
      return login;
    },

    async answer(user, { jobId, waitId, option }) {
      const job = await readJob(db, jobId);
      if (!job) throw new Refusal("not_found", "That job is gone.", "There is nothing to answer.");
      const input = { project: job.project, card: job.card, job: jobId, wait: waitId, option };
      const linked = await linkedPerson(db, channel, user.id);
      if (!linked)
        return turnAway(
          user,
          "answer",
          input,
          new Refusal("unauthenticated", "You are not linked to a person in BeeverForge.", LINKING),
        );
      if (releaseOptions.includes(option as OptionKey))
        return turnAway(
          user,
          "answer",
          input,
          new Refusal(
            "forbidden",
            "A release is decided in the panel.",
            cardUrl(publicUrl, job.project, job.card),
          ),
        );
      const person: Caller = {
        ...linked,
        door: "token",
        scopes: scopesUpTo("write"),
        expiresAt: null,
        vouched: false,
        channel,
      };
      await perform({ ...services, person }, "answer", input);
    },
  };
}
