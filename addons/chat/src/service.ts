import type { ChannelUser } from "beeverforge/addon";

/** A button that answers a wait from the chat. */
export interface AnswerButton {
  label: string;
  value: string;
  /** If set, the user has to confirm after reading this. */
  consequence: string | null;
}

/** A message of plain texts. Each service escapes them, and cuts them to its own limits. */
export interface Message {
  /** Only the factory writes the heading. */
  heading: string;
  /** People, programs and models write these, so they are not trusted. */
  texts: string[];
  buttons: AnswerButton[];
  /** The labels of the options that can only be chosen at `url`. */
  links: string[];
  url?: string;
}

/** Identifies a message that was posted. */
export interface Place {
  chat: string;
  id: string;
}

/** Handles what users send. Each method returns a reply for that user alone, and never throws. */
export interface Inbound {
  pressed(user: ChannelUser, value: string): Promise<string>;
  link(user: ChannelUser, code: string): Promise<string>;
}

/** What differs from one chat service to the next. */
export interface ChatService {
  post(message: Message): Promise<Place>;
  /** Returns false if the message is gone, or can no longer be changed. */
  edit(place: Place, message: Message): Promise<boolean>;
  listen(inbound: Inbound, signal: AbortSignal): Promise<void>;
  /** Returns the bot's name, which shows that the service accepts its token. */
  whoAmI(): Promise<string>;
}

/** Cuts a text to at most `units` UTF-16 units, and so to at most that many characters, and marks the cut. */
export const fit = (text: string, units: number): string =>
  text.length <= units ? text : `${text.slice(0, units - 1).replace(/[\ud800-\udbff]$/, "")}…`;
