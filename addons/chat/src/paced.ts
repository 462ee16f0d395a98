import { Refusal } from "beeverforge/addon";
import type { ChatService } from "./service.ts";

/** A service's channel and notifier write under one rate limit. So they take turns, and a pause holds for both. */
export function paced(service: ChatService): ChatService {
  let last: Promise<unknown> = Promise.resolve();
  let pause: Refusal | null = null;

  function inTurn<T>(write: () => Promise<T>): Promise<T> {
    const written = last.then(() => {
      if (Date.now() < (pause?.hints.retryAt ?? 0)) throw pause;
      return write();
    });
    last = written.catch((error) => {
      if (error instanceof Refusal) pause = error;
    });
    return written;
  }

  return {
    ...service,
    post: (message) => inTurn(() => service.post(message)),
    edit: (place, message) => inTurn(() => service.edit(place, message)),
  };
}
