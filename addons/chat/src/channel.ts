import {
  type AddonContext,
  type Answered,
  type Channel,
  type Desk,
  explain,
  Refusal,
  type WaitNotice,
} from "beeverforge/addon";
import { answerIn, settledMessage, waitMessage } from "./messages.ts";
import type { ChatService, Inbound, Place } from "./service.ts";

type Context = Omit<AddonContext<unknown>, "settings">;

/** The message that shows a job's wait. */
interface Shown {
  place: Place;
  notice: WaitNotice;
}

function inboundOf(desk: Desk, { warn }: Context): Inbound {
  function excuse(error: unknown): string {
    if (error instanceof Refusal) return explain(error);
    warn("Taking an answer", error);
    return "BeeverForge could not take that. Try again in a moment.";
  }
  return {
    async pressed(user, value) {
      const answer = answerIn(value);
      if (!answer) return "That is not one of BeeverForge's buttons.";
      return desk.answer(user, answer).then(() => "Your answer is taken.", excuse);
    },
    link: (user, code) => desk.link(user, code).then((login) => `You are linked to ${login}.`, excuse),
  };
}

/** Posts one message for each wait, and removes its buttons when the wait is over. */
export function chatChannel(kind: string, service: ChatService, context: Context): Channel {
  const { store } = context;
  const keyOf = (jobId: string): string => `${kind} wait ${jobId}`;
  const shownFor = async (jobId: string) => (await store.get(keyOf(jobId))) as Shown | null;

  async function withdraw(jobId: string, answered?: Answered): Promise<void> {
    const shown = await shownFor(jobId);
    if (!shown) return;
    await service.edit(shown.place, settledMessage(shown.notice, answered));
    await store.delete(keyOf(jobId));
  }

  return {
    async ask(notice) {
      const shown = await shownFor(notice.jobId);
      const message = waitMessage(notice);
      // An edit notifies nobody, so another wait gets a message of its own.
      const same = shown && shown.notice.wait?.id === notice.wait?.id;
      if (!same) await withdraw(notice.jobId, notice.answered);
      const place =
        same && (await service.edit(shown.place, message)) ? shown.place : await service.post(message);
      await store.set(keyOf(notice.jobId), { place, notice } satisfies Shown);
    },
    withdraw,
    listen: (desk, signal) => service.listen(inboundOf(desk, context), signal),
  };
}
