import type { Context } from "hono";
import { type Caller, CONFIRMATION_MINUTES, hasRole, scopesUpTo } from "../../core/contracts/people.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import type { Db } from "../../db/connect.ts";
import { DAY_MS, findEndedToken, personWithToken, tokenId } from "../../db/people/people.ts";
import type { Facilities } from "../action.ts";
import type { AuthLibrary, StoredSession } from "./auth-library.ts";
import { DeadToken } from "./turned-away.ts";

// Browsers share a host's cookies among its ports, and installations run side by side.
export const cookieName = ({ publicUrl }: Facilities): string =>
  `beeverforge_${new URL(publicUrl).port || "session"}`;

const libraries = new WeakMap<Db, Promise<AuthLibrary>>();

/** Loaded when the first browser signs in, so that the start and calls with a token never wait for it. */
export function authLibrary(facilities: Facilities): Promise<AuthLibrary> {
  const library =
    libraries.get(facilities.db) ??
    import("./auth-library.ts").then(({ openAuthLibrary }) =>
      openAuthLibrary(facilities, cookieName(facilities)),
    );
  libraries.set(facilities.db, library);
  return library;
}

interface Visitor extends Caller {
  sessionId: string;
}

const within = (ms: number, since: Date | null): boolean =>
  since !== null && Date.now() - since.getTime() < ms;

function visitorOf(session: StoredSession): Visitor {
  const { id, login, role, vouched, createdAt, confirmedAt } = session;
  return {
    login,
    role,
    door: "browser",
    sessionId: id,
    scopes: scopesUpTo(within(CONFIRMATION_MINUTES * 60_000, confirmedAt) ? "release" : "write"),
    expiresAt: null,
    // An approver's first password opens production, so a browser left signed in does not keep that power.
    vouched: vouched && (!hasRole(session, "approver") || within(DAY_MS, createdAt)),
  };
}

export async function signedIn(facilities: Facilities, c: Context): Promise<Visitor | null> {
  if (!c.req.header("cookie")?.includes(`${cookieName(facilities)}.session_token=`)) return null;
  const session = await (await authLibrary(facilities)).session(c.req.raw.headers);
  return session && visitorOf(session);
}

export async function visitor(facilities: Facilities, c: Context): Promise<Visitor> {
  const found = await signedIn(facilities, c);
  if (found) return found;
  throw new Refusal(
    "unauthenticated",
    "You are not signed in.",
    "Sign in to the panel, or send a token from: beeverforge token create",
  );
}

export async function bearerOf({ db }: Facilities, token: string): Promise<Caller> {
  const person = await personWithToken(db, token, "api");
  if (person)
    return { ...person, door: "token", vouched: false, token: { id: tokenId(token), name: person.name } };
  throw new DeadToken(await findEndedToken(db, token));
}

export function authenticate(facilities: Facilities, c: Context): Promise<Caller> {
  const bearer = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
  return bearer ? bearerOf(facilities, bearer) : visitor(facilities, c);
}

/** Calls `end` as soon as a long request's token or session is gone. Gives the function that stops watching. */
export function onSignedOut(facilities: Facilities, c: Context, end: () => void): () => void {
  return facilities.changes.subscribe(({ topic }) => {
    if (topic === "people") authenticate(facilities, c).catch(end);
  });
}
