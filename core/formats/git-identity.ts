export interface Identity {
  name: string;
  email: string;
}

const ADDRESS =
  /^([^<>\p{C}\p{Zl}\p{Zp}]*[\p{L}\p{N}][^<>\p{C}\p{Zl}\p{Zp}]*?) *<([^<>@\s\p{C}]+@[^<>@\s\p{C}]+)>$/u;

export const DEFAULT_AUTHOR = "BeeverForge <beeverforge@localhost>";

/** Reads `NAME <EMAIL>`. Null for anything else, such as a text of several lines. */
export function identityIn(address: string): Identity | null {
  const [, name, email] = (address.length <= 300 && ADDRESS.exec(address)) || [];
  return name && email ? { name: name.trim(), email } : null;
}

export const addressOf = ({ name, email }: Identity): string => `${name} <${email}>`;

/** Who asked for a card: a person of this installation, or an issue's author as `NAME <EMAIL>`. */
export type Requester = { login: string } | { address: string | null };
