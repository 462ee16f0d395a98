import { asLogin } from "../../contracts/people.ts";

/** Ignores case, since an owner from a forge is spelled as that forge has it. */
export const isOwner = (login: string, { owner }: { owner: string | null }): boolean =>
  owner !== null && asLogin(owner) === login;
