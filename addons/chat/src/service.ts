import type { ChannelUser } from "beeverforge/addon";

/** Answers in the chat. */
export interface AnswerButton {
  label: string;
  value: string;
  /** The user is asked once more, with this. */
  consequence: string | null;
}

/** Every text in it is plain. A service escapes it, and cuts it to its own limits. */
export interface Message {
  /** Written by the factory alone. */
  heading: string;
  /** Written by people, programs and models. */
  texts: string[];
  buttons: AnswerButton[];
  /** What is done at `url`. */
  links: string[];
  url?: string;
}

/** Where a message is. */
export interface Place {
  chat: string;
  id: string;
}

/** Each gives the reply, which is for that user alone. They never throw. */
export interface Inbound {
  pressed(user: ChannelUser, value: string): Promise<string>;
  link(user: ChannelUser, code: string): Promise<string>;
}

/** What differs from one chat service to the next. */
export interface ChatService {
  post(message: Message): Promise<Place>;
  /** False if the message is gone, or can no longer be changed. */
  edit(place: Place, message: Message): Promise<boolean>;
  listen(inbound: Inbound, signal: AbortSignal): Promise<void>;
  /** The bot's name, if the service takes its token. */
  whoAmI(): Promise<string>;
}

/** At most `units` UTF-16 units, which is never more characters, with the cut marked. */
export const fit = (text: string, units: number): string =>
  text.length <= units ? text : `${text.slice(0, units - 1).replace(/[\ud800-\udbff]$/, "")}…`;
