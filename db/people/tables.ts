import { boolean, index, json, primaryKey, text } from "drizzle-orm/pg-core";
import type { PersonRole, Scope } from "../../core/contracts/people.ts";
import type { Admission } from "../../core/contracts/single-sign-on.ts";
import { now, own, serial, time } from "../columns.ts";

export const people = own.table("people", {
  login: text().primaryKey(),
  role: text().$type<PersonRole>().notNull(),
  /** `NAME <EMAIL>`, for the commits of the cards that they ask for. */
  gitAuthor: text(),
  /** Where the factory writes to them, in lower case. They can type any, so it never says who somebody is. */
  email: text(),
  /** Home tells them what has happened since. */
  lookedAt: time(),
  createdAt: now(),
});

const ofPerson = () =>
  text()
    .notNull()
    .references(() => people.login, { onDelete: "cascade" });

export const tokens = own.table("tokens", {
  hash: text().primaryKey(),
  login: ofPerson(),
  kind: text().$type<"api" | "link" | "chat">().notNull(),
  name: text(),
  /** A link has those of whoever made it. */
  scopes: text().array().$type<Scope[]>().notNull(),
  /** The one in the secrets folder, which the installation's own CLI uses. */
  local: boolean().notNull().default(false),
  /** Makes creating a token repeatable. */
  key: text(),
  lastUsedAt: time(),
  expiresAt: time(),
  createdAt: now(),
});

/** API tokens that no longer work, so that the audit log can name one that is still being sent. */
export const endedTokens = own.table("ended_tokens", {
  hash: text().primaryKey(),
  login: text().notNull(),
  name: text(),
  cause: text().$type<"revoked" | "expired" | "removed" | "replaced">().notNull(),
});

/** Better Auth's sessions, under its names for the fields. */
export const browserSessions = own.table(
  "browser_sessions",
  {
    id: text().primaryKey(),
    token: text().notNull().unique(),
    userId: ofPerson(),
    ipAddress: text(),
    userAgent: text(),
    /** It began with a link whose maker could release. */
    vouched: boolean().notNull().default(false),
    /** When the person last signed in again. */
    confirmedAt: time(),
    expiresAt: time().notNull(),
    createdAt: now(),
    updatedAt: now(),
  },
  (t) => [index().on(t.userId)],
);

/** Better Auth's accounts, likewise. */
export const passwords = own.table("passwords", {
  id: text().primaryKey(),
  userId: ofPerson().unique("one_password_a_person"),
  accountId: text().notNull(),
  providerId: text().notNull(),
  /** Its hash. */
  password: text().notNull(),
  createdAt: now(),
  updatedAt: now(),
});

/** Accounts at the provider of single sign-on that are a person's, or have been. None of its tokens is kept. */
export const providerAccounts = own.table(
  "provider_accounts",
  {
    issuer: text().notNull(),
    subject: text().notNull(),
    /** Null once the person is removed or the account unlinked. The row then keeps a group from letting it back in. */
    login: text()
      .unique()
      .references(() => people.login, { onDelete: "set null" }),
    /** Only for showing. */
    name: text().notNull(),
    admittedBy: text().$type<Admission>().notNull(),
    /** At its last sign-in it was in no allowed group or domain. */
    lapsed: boolean().notNull().default(false),
    /** When the provider last let it through. */
    vouchedAt: now(),
    createdAt: now(),
  },
  (t) => [primaryKey({ columns: [t.issuer, t.subject] })],
);

/** The logins and addresses of people who were removed. No group or domain lets an account with one of them in. */
export const removedNames = own.table("removed_names", {
  name: text().primaryKey(),
  login: text().notNull(),
});

/** A link on which somebody chooses a password. */
export const invitations = own.table("invitations", {
  login: text().primaryKey(),
  hash: text().notNull().unique(),
  /** Null for a person who is here already, and has lost their password. */
  role: text().$type<PersonRole>(),
  /** It becomes the new person's. */
  email: text(),
  invitedBy: ofPerson(),
  expiresAt: time().notNull(),
  createdAt: now(),
});

export const audit = own.table("audit", {
  id: serial(),
  at: now(),
  person: text().notNull(),
  action: text().notNull(),
  input: json().notNull(),
  refusal: text(),
  /** The API token that was used, as it was then. Null for a browser. */
  token: json().$type<{ id: string; name: string | null }>(),
  /** The chat that an answer came from. */
  channel: text(),
  /** What the input's numbers and ids stood for at the time, by field. Null in entries of earlier versions. */
  names: json().$type<Record<string, string>>(),
});

export const chatLinks = own.table(
  "chat_links",
  {
    channel: text().notNull(),
    userId: text().notNull(),
    userName: text().notNull(),
    login: ofPerson(),
    createdAt: now(),
  },
  (t) => [primaryKey({ columns: [t.channel, t.userId] })],
);
