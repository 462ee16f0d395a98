import { sql } from "drizzle-orm";
import {
  type AnyPgColumn,
  bigint,
  bigserial,
  boolean,
  customType,
  date,
  doublePrecision,
  index,
  integer,
  json,
  pgSchema,
  primaryKey,
  text,
  timestamp,
  uniqueIndex,
} from "drizzle-orm/pg-core";
import type { Column } from "../core/contracts/card.ts";
import type { Reversal } from "../core/contracts/evidence.ts";
import type {
  Exchange,
  Purpose,
  Reply,
  Requirement,
  Sighting,
  WishState,
} from "../core/contracts/exchange.ts";
import type { Creation, Fact } from "../core/contracts/fact.ts";
import type { ModelUsage, Price } from "../core/contracts/gateway.ts";
import type { Job } from "../core/contracts/job.ts";
import type { Halt, PassPlan } from "../core/contracts/pass.ts";
import type { PersonRole, Scope } from "../core/contracts/people.ts";
import type { Delivery, Production, RollbackResult } from "../core/contracts/production.ts";
import type { ProjectSettings } from "../core/contracts/project.ts";
import type { Parcel } from "../core/ports/channel.ts";
import type { SavedSession } from "../core/ports/session-store.ts";

// Documents are json, not jsonb: jsonb reorders keys, and gates run in the manifest's order.

/** A schema of our own, so that a database can be shared with another program. */
export const own = pgSchema("beeverforge");

const bytes = customType<{ data: Uint8Array }>({ dataType: () => "bytea" });
const time = () => timestamp({ withTimezone: true, precision: 3 });
const now = () => time().notNull().defaultNow();
const serial = () => bigserial({ mode: "number" }).primaryKey();
/** Some of the row's cost is for a model without a price. */
const estimated = () => boolean().notNull().default(false);
const ofProject = () =>
  text()
    .notNull()
    .references(() => projects.name, { onDelete: "cascade" });
const ofPerson = () =>
  text()
    .notNull()
    .references(() => people.login, { onDelete: "cascade" });
const ofJob = () =>
  text()
    .notNull()
    .references(() => jobs.id, { onDelete: "cascade" });

export const projects = own.table("projects", {
  name: text().primaryKey(),
  settings: json().$type<ProjectSettings>().notNull(),
  lastCard: integer().notNull().default(0),
  lastServedAt: time(),
  createdAt: now(),
});

export const cards = own.table(
  "cards",
  {
    project: ofProject(),
    id: integer().notNull(),
    title: text().notNull(),
    body: text().notNull(),
    column: text().$type<Column>().notNull(),
    position: doublePrecision().notNull(),
    dependsOn: integer().array().notNull(),
    parent: integer(),
    /** Makes creating a card repeatable. */
    origin: text().unique(),
    reverts: json().$type<Reversal>(),
    jobId: text(),
    merged: boolean().notNull().default(false),
    /** Null until it is merged and the worker has compared it with production. */
    delivery: json().$type<Delivery>(),
    /** A login here, or on the forge where the card is an issue. */
    owner: text(),
    archivedAt: time(),
    createdAt: now(),
    updatedAt: now(),
  },
  (t) => [
    primaryKey({ columns: [t.project, t.id] }),
    index().on(t.project, t.column, t.position, t.archivedAt),
    index("cards_of_a_split").on(t.project, t.parent).where(sql`${t.parent} is not null`),
  ],
);

export const jobs = own.table(
  "jobs",
  {
    id: text().primaryKey(),
    project: ofProject(),
    card: integer().notNull(),
    /** The ticket as pinned. */
    title: text().notNull(),
    body: text().notNull(),
    seq: integer().notNull(),
    state: json().$type<Job>().notNull(),

    // Copied out of the state, for queries.
    ended: boolean().notNull(),
    holdsSlot: boolean().notNull(),
    holdsTurn: text(),
    wants: text(),
    followedKey: integer(),
    pullWaiting: boolean().notNull(),
    limitedUntil: time(),
    /** Changes whenever people should be told something. */
    news: text().notNull(),
    announcedNews: text().notNull().default(""),
    /** When the tech-lead looks at its wait next. */
    leadDueAt: time(),

    // Which run drives the job, and when the sweep should look at that again.
    runId: text(),
    parked: boolean().notNull().default(false),
    signals: integer().notNull().default(0),
    nudges: integer().notNull().default(0),
    dueAt: time(),

    /** What the watcher last saw. It is no fact, and decides nothing. */
    progress: text(),
    createdAt: now(),
    updatedAt: now(),
  },
  (t) => [
    uniqueIndex("one_live_job_a_card").on(t.project, t.card).where(sql`not ${t.ended}`),
    uniqueIndex("one_holder_a_turn").on(t.project, t.holdsTurn).where(sql`${t.holdsTurn} is not null`),
    index().on(t.project, t.card),
    // What runs often reads these, and must not grow slower with the jobs that have ended or that wait for a person.
    index("jobs_contending")
      .on(t.updatedAt)
      .where(sql`${t.holdsSlot} or ${t.holdsTurn} is not null or ${t.wants} is not null`),
    index("jobs_followed").on(t.id).where(sql`${t.followedKey} is not null`),
    index("jobs_asleep").on(sql`(${t.state} -> 'sleep' ->> 'cause')`).where(sql`not ${t.ended}`),
    index("jobs_due").on(t.dueAt).where(sql`${t.dueAt} is not null`),
    index("jobs_for_the_lead").on(t.leadDueAt).where(sql`${t.leadDueAt} is not null`),
    index("jobs_unannounced").on(t.id).where(sql`${t.news} <> ${t.announcedNews}`),
  ],
);

export const facts = own.table(
  "facts",
  { jobId: ofJob(), seq: integer().notNull(), fact: json().$type<Creation | Fact>().notNull() },
  (t) => [primaryKey({ columns: [t.jobId, t.seq] })],
);

export const answers = own.table(
  "answers",
  {
    id: serial(),
    jobId: ofJob(),
    waitId: integer().notNull(),
    person: text().notNull(),
    /** Exactly the bytes that were signed. */
    payload: text().notNull(),
    signature: text().notNull(),
    state: text().$type<"live" | "spent" | "refused">().notNull().default("live"),
    storedAt: now(),
  },
  (t) => [
    uniqueIndex("one_live_answer_a_wait").on(t.jobId, t.waitId).where(sql`${t.state} = 'live'`),
    index().on(t.jobId),
  ],
);

export const spentSeals = own.table("spent_seals", { nonce: text().primaryKey(), spentAt: now() });

export const logs = own.table(
  "logs",
  {
    id: serial(),
    jobId: ofJob(),
    key: integer().notNull(),
    name: text().notNull(),
    stream: text().notNull(),
    text: text().notNull(),
    /** The length of `text` without its tags, as JavaScript counts it, so that a restarted watcher can go on behind it. */
    units: integer().notNull(),
  },
  (t) => [index().on(t.jobId, t.id)],
);

export const artifacts = own.table(
  "artifacts",
  { jobId: ofJob(), name: text().notNull(), data: bytes().notNull() },
  (t) => [primaryKey({ columns: [t.jobId, t.name] })],
);

export const credentials = own.table("credentials", {
  name: text().primaryKey(),
  encrypted: text().notNull(),
  pausedUntil: time(),
  /** When a pass last took it. */
  takenAt: timestamp({ withTimezone: true }),
  updatedAt: now(),
});

/** Values that boxes may have been given and that `credentials` does not hold, encrypted as those are. */
export const keptSecrets = own.table("kept_secrets", {
  id: serial(),
  name: text().notNull(),
  encrypted: text().notNull(),
  /** Work that began later has never had it. */
  usedUntil: time().notNull(),
});

const passesOf = (name: string, column: string, owner: () => AnyPgColumn) =>
  own.table(
    name,
    {
      jobId: text(column).notNull().references(owner, { onDelete: "cascade" }),
      key: integer().notNull(),
      plan: json().$type<PassPlan>().notNull(),
      usage: json().$type<ModelUsage[]>().notNull(),
      /** What it may yet spend without asking. */
      reservedUsd: doublePrecision().notNull().default(0),
      halt: json().$type<Halt>(),
      /** When its account was closed. */
      endedAt: time(),
    },
    (t) => [primaryKey({ columns: [t.jobId, t.key] }), index().on(t.endedAt)],
  );

export const passes = passesOf("passes", "job_id", () => jobs.id);

export const rolePasses = passesOf("role_passes", "exchange_id", () => exchanges.id);

/** By UTC day. It belongs to no project, so removing one gives nothing back. */
export const dailySpend = own.table("daily_spend", {
  day: date().primaryKey(),
  usd: doublePrecision().notNull(),
  estimated: estimated(),
});

export const settings = own.table("settings", {
  name: text().$type<"dailyCapUsd">().primaryKey(),
  value: json().$type<number>(),
});

/** A person has stopped pickup: for one project, or without one for all. */
export const pauses = own.table(
  "pauses",
  {
    project: text().references(() => projects.name, { onDelete: "cascade" }),
    person: text().notNull(),
    note: text(),
    at: now(),
  },
  (t) => [uniqueIndex("one_pause_a_project").on(sql`coalesce(${t.project}, '')`)],
);

export const prices = own.table("prices", {
  model: text().primaryKey(),
  price: json().$type<Price>().notNull(),
});

export const agentSessions = own.table("agent_sessions", {
  jobId: ofJob().primaryKey(),
  about: json().$type<Omit<SavedSession, "files">>().notNull(),
  files: bytes().notNull(),
});

/** A row for each model of a pass. They outlast their project. */
export const passMetrics = own.table(
  "pass_metrics",
  {
    jobId: text().notNull(),
    key: integer().notNull(),
    part: integer().notNull(),
    day: date().notNull(),
    project: text().notNull(),
    card: integer().notNull(),
    role: text().notNull(),
    harness: text().notNull(),
    model: text(),
    input: bigint({ mode: "number" }),
    cacheRead: bigint({ mode: "number" }),
    cacheWrite: bigint({ mode: "number" }),
    output: bigint({ mode: "number" }),
    costUsd: doublePrecision(),
    estimated: estimated(),
    seconds: doublePrecision().notNull(),
  },
  (t) => [primaryKey({ columns: [t.jobId, t.key, t.part] }), index().on(t.day)],
);

export const people = own.table("people", {
  login: text().primaryKey(),
  role: text().$type<PersonRole>().notNull(),
  /** Home tells them what has happened since. */
  lookedAt: time(),
  createdAt: now(),
});

export const tokens = own.table("tokens", {
  hash: text().primaryKey(),
  login: ofPerson(),
  /** Only versions without passwords made the kind `session`. */
  kind: text().$type<"api" | "session" | "link" | "chat">().notNull(),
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

/** A link on which somebody chooses a password. */
export const invitations = own.table("invitations", {
  login: text().primaryKey(),
  hash: text().notNull().unique(),
  /** Null for a person who is here already, and has lost their password. */
  role: text().$type<PersonRole>(),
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

export const tasks = own.table(
  "tasks",
  {
    id: serial(),
    kind: text().notNull(),
    input: json().notNull(),
    result: json(),
    finished: boolean().notNull().default(false),
    createdAt: now(),
  },
  (t) => [index("tasks_open").on(t.id).where(sql`not ${t.finished}`)],
);

export const events = own.table(
  "events",
  {
    id: serial(),
    name: text().notNull(),
    project: ofProject(),
    person: text().notNull(),
    forwarded: boolean().notNull().default(false),
    at: now(),
  },
  (t) => [index("events_unsent").on(t.id).where(sql`not ${t.forwarded}`)],
);

/** The local forge's. */
export const pullRequests = own.table(
  "pull_requests",
  {
    project: ofProject(),
    number: integer().notNull(),
    branch: text().notNull(),
    title: text().notNull(),
    body: text().notNull(),
    reviewers: text().array().notNull(),
    closed: boolean().notNull().default(false),
    createdAt: now(),
  },
  (t) => [primaryKey({ columns: [t.project, t.number] }), uniqueIndex().on(t.project, t.branch)],
);

export const deployments = own.table(
  "deployments",
  {
    id: serial(),
    project: ofProject(),
    environment: text().notNull(),
    commit: text().notNull(),
    status: text().$type<"success" | "failure" | "pending">().notNull(),
    at: now(),
  },
  (t) => [index().on(t.project, t.environment, t.id)],
);

/** Released commits that production was last seen not to reach. A rollback passes over them. */
export const badReleases = own.table(
  "bad_releases",
  { project: ofProject(), commit: text().notNull() },
  (t) => [primaryKey({ columns: [t.project, t.commit] })],
);

/** What the worker last saw of each project's production. */
export const productions = own.table("productions", {
  project: ofProject().primaryKey(),
  state: json().$type<Production>().notNull(),
});

/** Rollbacks that were asked of a project, and not of one job. */
export const rollbacks = own.table(
  "rollbacks",
  {
    id: serial(),
    project: ofProject(),
    /** Exactly the bytes that were signed. */
    payload: text().notNull(),
    signature: text().notNull(),
    /** Its seal has been spent. */
    spent: boolean().notNull().default(false),
    result: json().$type<RollbackResult>(),
    storedAt: now(),
  },
  (t) => [index().on(t.project, t.id)],
);

/** The panel's, as channel and notifier. */
export const notices = own.table(
  "notices",
  {
    jobId: ofJob(),
    kind: text().$type<"wait" | "ended">().notNull(),
    project: ofProject(),
    card: integer().notNull(),
    title: text().notNull(),
    message: text().notNull(),
    at: now(),
  },
  (t) => [primaryKey({ columns: [t.jobId, t.kind] }), index().on(t.kind, t.at)],
);

/** A card's issue, where the tracker is a place of its own. */
export const issues = own.table(
  "issues",
  {
    project: ofProject(),
    card: integer().notNull(),
    url: text().notNull(),

    // As it was last taken in. A difference from these is something that a person did there.
    open: boolean().notNull(),
    labelled: boolean().notNull(),
    textHash: text().notNull(),
    changedAt: time().notNull(),

    /** The text that a person with write access stands behind, and since when, by the tracker's clock. */
    vouchedHash: text(),
    vouchedAt: time(),
    /** Why the present text is not that one. */
    doubt: text(),
    /** Why its label started nothing. */
    refused: text(),
    /** How its work was delivered, if not by its own job. */
    delivered: text(),

    // What the issue shows: the state of the card and job, a digest of the result, and the wait that it asks about.
    shownState: text(),
    shownDigest: text(),
    shownWait: text(),
    /** Why this one issue could not be read or written, and when that is tried again. */
    problem: text(),
    retryAt: time(),
  },
  (t) => [primaryKey({ columns: [t.project, t.card] })],
);

/** What the factory has written on issues and pull requests. The token may be a person's, so authors say nothing. */
export const ownComments = own.table(
  "own_comments",
  {
    project: ofProject(),
    key: text().notNull(),
    /** Hidden in the text, to find a comment again whose id was lost with the reply. */
    nonce: text().notNull(),
    commentId: text(),
    digest: text(),
  },
  (t) => [primaryKey({ columns: [t.project, t.key] })],
);

/** When a project's tracker and forge are read next, and how that last went. */
export const polls = own.table("polls", {
  project: ofProject().primaryKey(),
  dueAt: now(),
  /** Counts the requests for a reading at once, so that one made during a reading is not lost. */
  requests: integer().notNull().default(0),
  /** The latest change among the issues, by the tracker's clock. */
  cursor: time(),
  listedAt: time(),
  problem: text(),
});

/** The prepared bases on which `setup` and the gates have passed, before any change. */
export const proofs = own.table("proofs", { project: ofProject(), key: text().notNull(), at: now() }, (t) => [
  primaryKey({ columns: [t.project, t.key] }),
]);

/** A conversation with the product role, and the requirement that came of it. */
export const wishes = own.table(
  "wishes",
  {
    id: serial(),
    project: ofProject(),
    requester: text().notNull(),
    state: text().$type<WishState>().notNull().default("drafting"),
    /** Null until a person has confirmed one. */
    requirement: json().$type<Requirement>(),
    cards: integer().array().notNull().default([]),
    /** Who last said whether it works. */
    answeredBy: text(),
    createdAt: now(),
  },
  (t) => [index().on(t.project), index().on(t.state)],
);

export const exchanges = own.table(
  "exchanges",
  {
    id: text().primaryKey(),
    project: ofProject(),
    purpose: text().$type<Purpose>().notNull(),
    card: integer(),
    jobId: text(),
    waitId: integer(),
    wish: bigint({ mode: "number" }).references(() => wishes.id, { onDelete: "cascade" }),
    person: text(),
    said: text().notNull().default(""),
    state: text().$type<Exchange["state"]>().notNull().default("open"),
    pass: integer().notNull().default(1),
    launched: integer().notNull().default(0),
    sightings: json().$type<Sighting[]>().notNull().default([]),
    reply: json().$type<Reply>(),
    problem: text(),
    costUsd: doublePrecision().default(0),
    estimated: estimated(),
    confirmedBy: text(),
    createdAt: now(),
  },
  (t) => [
    uniqueIndex("one_diagnosis_a_wait").on(t.jobId, t.waitId),
    index().on(t.project, t.card),
    index().on(t.wish),
    index("exchanges_open").on(t.createdAt).where(sql`${t.state} = 'open'`),
  ],
);

/** What the roles say without being asked. One stands until what it says no longer holds. */
export const reports = own.table(
  "reports",
  {
    id: serial(),
    project: ofProject(),
    /** Says what it is about, so that nothing is reported twice. */
    key: text().notNull(),
    title: text().notNull(),
    message: text().notNull(),
    path: text().notNull(),
    person: text(),
    at: now(),
  },
  (t) => [uniqueIndex().on(t.project, t.key)],
);

/** The add-ons' channels and notifiers that are set up. */
export const recipients = own.table("recipients", {
  name: text().primaryKey(),
  port: text().$type<"channel" | "notifier">().notNull(),
  /** Why it takes no answers. */
  problem: text(),
});

/** What a recipient has yet to be told. Newer news of a subject takes the older one's place. */
export const outbox = own.table(
  "outbox",
  {
    recipient: text()
      .notNull()
      .references(() => recipients.name, { onDelete: "cascade" }),
    subject: text().notNull(),
    parcel: json().$type<Parcel>().notNull(),
    version: bigserial({ mode: "number" }),
    tries: integer().notNull().default(0),
    dueAt: now(),
    problem: text(),
  },
  (t) => [primaryKey({ columns: [t.recipient, t.subject] })],
);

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

export const addonValues = own.table(
  "addon_values",
  { addon: text().notNull(), key: text().notNull(), json: text().notNull() },
  (t) => [primaryKey({ columns: [t.addon, t.key] })],
);

/** Which of several sandboxes each box is on. */
export const placements = own.table("placements", { box: text().primaryKey(), sandbox: text().notNull() });
