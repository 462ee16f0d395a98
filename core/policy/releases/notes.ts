import { short } from "../../contracts/card.ts";
import type { JournalEntry } from "../../contracts/jobs/fact.ts";
import type { ChangeReport, Job } from "../../contracts/jobs/job.ts";
import type { ReleaseNotes } from "../../contracts/releases/notes.ts";
import type { NotedProposal } from "../../contracts/releases/production.ts";
import { notesText } from "../../formats/release-notes.ts";
import { byteLength, clipped, inert } from "../../formats/text.ts";
import { redact } from "../secrets/secrets.ts";
import { type Has, nameOfRevert, type Revert, revertIn } from "./delivery.ts";

/** GitHub takes 125,000 characters, and Gitea on MySQL 65,535 bytes. */
const NOTES_BYTES = 50_000;
/** The second is for notes that would not fit with the first. */
const SUMMARY_UNITS = [1500, 300];
const TITLE_UNITS = 200;
const SUBJECT_UNITS = 120;
export const LISTED_COMMITS = 50;

/** One merge of a card. A card that was started again may have several. */
export interface ShippedChange {
  card: number;
  title: string;
  commit: string;
  /** A person pushed to the job's branch. */
  changedByPerson: boolean;
  /** That commit is not the card's, since it holds something other than the job's work. */
  landedWithOthers: boolean;
  report: Pick<ChangeReport, "summary" | "updates"> | null;
}

/** All that a commit has and the latest release lacks. Both lists start with the oldest. */
export interface Shipped extends Pick<ReleaseNotes, "since" | "commits" | "earlierCommits"> {
  changes: ShippedChange[];
  reverts: Revert[];
  has: Has;
  /** The card that landed as this commit, also in an earlier release. */
  cardAt(commit: string): number | undefined;
}

/** Takes the known secrets out, and whatever could move a terminal's cursor. */
export function cleanedNotes(notes: ReleaseNotes, secrets: string[]): ReleaseNotes {
  const clean = (text: string): string => redact(inert(text), secrets).trim();
  return {
    ...notes,
    cards: notes.cards.map((it) => ({
      ...it,
      title: clean(it.title),
      summary: clean(it.summary ?? "") || null,
    })),
    commits: notes.commits.map((it) => ({ ...it, subject: clean(it.subject) })),
  };
}

function entryOf({ reverts, has, cardAt }: Shipped, changes: ShippedChange[]): ReleaseNotes["cards"] {
  const last = changes.at(-1);
  if (!last) return [];
  const standing = changes.filter(({ commit }) => !revertIn(has, reverts, commit));
  const undone = standing.length === 0 && revertIn(has, reverts, last.commit);
  const undoes = new Set(reverts.flatMap(({ commit, of }) => (commit === last.commit && cardAt(of)) || []));
  const mixed = standing.some(({ changedByPerson }) => changedByPerson)
    ? ["a person pushed to its branch too"]
    : standing.flatMap((it) =>
        it.landedWithOthers ? `landed with other changes, in ${short(it.commit)}` : [],
      );
  const remark = undone
    ? `reverted by ${nameOfRevert(undone)}, so it does not ship`
    : [...[...undoes].map((card) => `reverts card ${card}`), ...mixed].join(", ");
  // A later pass may have changed what the first one describes.
  const said = standing.flatMap(({ report }) => (report ? [report.summary, ...report.updates] : []));
  const summary = [...new Set(said)].filter(Boolean).join("\n\nLater: ");
  return [{ card: last.card, title: last.title, remark: remark || null, summary }];
}

function fits(notes: ReleaseNotes): boolean {
  // Counting spares writing out notes that are far too long.
  const least = notes.cards.reduce(
    (sum, { title, summary }) => sum + title.length + (summary?.length ?? 0),
    0,
  );
  return least <= NOTES_BYTES && byteLength(notesText(notes)) <= NOTES_BYTES;
}

/** Shortens the summaries, then leaves them out, and only then drops the earliest cards. */
function fitted(whole: ReleaseNotes): ReleaseNotes {
  const cutTo = (units: number): ReleaseNotes => ({
    ...whole,
    cards: whole.cards.map((it) => ({
      ...it,
      title: clipped(it.title, TITLE_UNITS),
      summary: it.summary && units > 0 ? clipped(it.summary, units) : null,
    })),
    summariesLeftOut: units === 0 && whole.cards.some(({ summary }) => summary),
    commits: whole.commits.map((it) => ({ ...it, subject: clipped(it.subject, SUBJECT_UNITS) })),
  });
  let notes = SUMMARY_UNITS.map(cutTo).find(fits) ?? cutTo(0);
  while (notes.cards.length > 1 && !fits(notes)) {
    const cards = notes.cards.slice(Math.ceil(notes.cards.length / 20));
    notes = { ...notes, cards, earlierCards: whole.cards.length - cards.length };
  }
  return notes;
}

/** Lists each card once, at its last merge. Secrets go before anything is cut, which could leave half of one. */
export function notesFor(shipped: Shipped, secrets: string[]): ReleaseNotes {
  const { since, changes, commits, earlierCommits } = shipped;
  const byCard = new Map<number, ShippedChange[]>();
  for (const change of changes) {
    const before = byCard.get(change.card) ?? [];
    byCard.delete(change.card);
    byCard.set(change.card, [...before, change]);
  }
  const cards = [...byCard.values()].flatMap((ofCard) => entryOf(shipped, ofCard));
  const whole = { since, cards, earlierCards: 0, summariesLeftOut: false, commits, earlierCommits };
  return fitted(cleanedNotes(whole, secrets));
}

/**
 * The notes of a job's latest proposal. They are large, so only the journal has them. New ones always come with a new
 * wait, so these are the ones that an approval was given for. Null for a question that was asked without notes.
 */
export function proposedNotes(journal: Pick<JournalEntry, "fact">[]): ReleaseNotes | null {
  const proposals: NotedProposal[] = journal.flatMap(({ fact }) => {
    if (fact.type === "reproposed") return fact.proposal;
    return fact.type === "finished" && fact.kind === "propose" && fact.result.end === "proposed"
      ? fact.result
      : [];
  });
  return proposals.at(-1)?.notes ?? null;
}

/** The notes that go with a job's open question. */
export const shownNotes = (job: Job, journal: JournalEntry[]): ReleaseNotes | null =>
  job.activity.wait?.cause === "promote" ? proposedNotes(journal) : null;
