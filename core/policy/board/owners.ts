import { asLogin } from "../../contracts/people.ts";

/** An owner from a forge is written as that forge has it, in any case. */
export const isOwner = (login: string, { owner }: { owner: string | null }): boolean =>
  owner !== null && asLogin(owner) === login;
