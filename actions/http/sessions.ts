import { type Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Person } from "../../core/contracts/people.ts";
import { Refusal } from "../../core/contracts/refusal.ts";
import { issueToken, personWithToken, tokenLifetimesMs, useUpToken } from "../../db/people.ts";
import type { Facilities } from "../action.ts";
import { SIGN_IN_PATH } from "../people.ts";

// Browsers share a host's cookies among its ports, and installations run side by side.
const cookieName = ({ publicUrl }: Facilities): string =>
  `beeverforge_${new URL(publicUrl).port || "session"}`;

export function signedIn(facilities: Facilities, c: Context): Promise<Person | null> {
  return personWithToken(facilities.db, getCookie(c, cookieName(facilities)) ?? "", "session");
}

/** A cookie also goes along with requests that other pages make, those on other ports of localhost included. */
function refuseOtherSites({ publicUrl }: Facilities, c: Context): void {
  const origin = c.req.header("origin");
  const own =
    origin === undefined || origin === new URL(publicUrl).origin || origin === new URL(c.req.url).origin;
  if (own) return;
  throw new Refusal(
    "forbidden",
    `The request came from ${origin}.`,
    "If that is the panel's address, set BEEVERFORGE_PUBLIC_URL to it.",
  );
}

export async function authenticate(facilities: Facilities, c: Context): Promise<Person> {
  const bearer = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
  const person = await (bearer ? personWithToken(facilities.db, bearer, "api") : signedIn(facilities, c));
  if (person && !bearer) refuseOtherSites(facilities, c);
  if (person) return person;
  throw bearer
    ? new Refusal(
        "unauthenticated",
        "This installation does not know that token.",
        "Make one there with: beeverforge token create",
      )
    : new Refusal("unauthenticated", "You are not signed in.", "Open a link from: beeverforge sign-in-link");
}

export function sessionRoutes(facilities: Facilities): Hono {
  const { db, publicUrl } = facilities;
  return new Hono()
    .get(SIGN_IN_PATH, async (c) => {
      const login = await useUpToken(db, c.req.query("token") ?? "", "link");
      if (!login) return c.redirect((await signedIn(facilities, c)) ? "/" : "/sign-in?link=used");
      setCookie(c, cookieName(facilities), await issueToken(db, login, "session"), {
        httpOnly: true,
        sameSite: "Lax",
        secure: publicUrl.startsWith("https:"),
        maxAge: tokenLifetimesMs.session / 1000,
      });
      return c.redirect("/");
    })
    .post("/auth/sign-out", async (c) => {
      refuseOtherSites(facilities, c);
      await useUpToken(db, deleteCookie(c, cookieName(facilities)) ?? "", "session");
      return c.redirect("/sign-in", 303);
    });
}
