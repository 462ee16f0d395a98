import { short } from "../contracts/card.ts";
import {
  type CommitRange,
  MERGE_RECEIPT,
  type MergeRecord,
  type ReleaseReceipt,
  type Sighting,
  type Statement,
} from "../contracts/receipts.ts";
import { clipped } from "../formats/text.ts";
import { costWords, counted, indented, mergeStory, when } from "./merge-story.ts";
import { shortKey } from "./names.ts";

/** A first release may bring years of history. */
const COMMITS_NAMED = 100;
const SUBJECT_UNITS = 80;
/** A receipt that was first issued this long after the event says so. */
const LATE_MS = 60 * 60_000;

/** What `verify` has found out beside the receipt. */
interface Findings {
  keyId: string;
  notes: string[];
  /** By commit, from the clone. */
  subjects: Map<string, string>;
}

/** A name or a subject is somebody's text, so it can neither begin a line of its own nor hide a character. */
const oneLine = (line: string): string =>
  line.replace(
    /[\p{C}\p{Zl}\p{Zp}]/gu,
    (it) => `‹U+${it.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}›`,
  );

const rangesOf = ({ added, removed, shippedByHand }: ReleaseReceipt): CommitRange[] =>
  [added, removed, shippedByHand].filter((range) => range !== null);

/** The commits whose subjects the story shows. */
export const commitsNamed = ({ predicateType, predicate }: Statement): string[] =>
  predicateType === MERGE_RECEIPT
    ? []
    : rangesOf(predicate).flatMap((it) => it.withoutCard.slice(0, COMMITS_NAMED));

const sizeOf = ({ cards, withoutCard }: CommitRange): number =>
  cards.reduce((sum, { commits }) => sum + commits.length, withoutCard.length);

function relationOf(commit: string, merges: MergeRecord[]): string {
  const pushedTo = merges.find(({ git }) => git.pushed.includes(commit));
  if (pushedTo) return ` (pushed to the branch of card ${pushedTo.card})`;
  const landed = merges.find((merge) => merge.commit === commit);
  return landed ? ` (card ${landed.card} landed with it)` : "";
}

function rangeLines(range: CommitRange, merges: MergeRecord[], { subjects }: Findings): string[] {
  const { cards, withoutCard } = range;
  const named = withoutCard.slice(0, COMMITS_NAMED).map((commit) => {
    const subject = JSON.stringify(clipped(subjects.get(commit) ?? "", SUBJECT_UNITS));
    return `${short(commit)} ${subject}${relationOf(commit, merges)}`;
  });
  const more = withoutCard.length - named.length;
  const ofCards = cards.map(({ card, job, commits }) => {
    const mixed = merges.some((merge) => merge.job === job && merge.changedByPerson);
    return `Card ${card} made ${commits.map(short).join(", ") || "none of them"}.${mixed ? " A person pushed to its branch too." : ""}`;
  });
  return indented([
    ...ofCards,
    named.length > 0 ? `No card made ${counted(withoutCard.length, "commit")}:` : "There is no other commit.",
    ...indented([...named, ...(more > 0 ? [`and ${more} more, which --json lists`] : [])]),
  ]);
}

function releaseStory(receipt: ReleaseReceipt, findings: Findings): string[][] {
  const { release, previous, added, removed, shippedByHand, merges, cost } = receipt;
  const { tag, commit, at, rollback, approvedBy, approvedAt } = release;
  const listing = (lead: string, range: CommitRange): string[] =>
    sizeOf(range) > 0
      ? [`${lead} ${counted(sizeOf(range), "commit")}:`, ...rangeLines(range, merges, findings)]
      : [`${lead} no commit.`];
  const since = previous
    ? `Since ${previous.tag}${previous.byFactory ? "" : ", which the factory did not tag"}, it adds`
    : "It is the first release, and has";
  return [
    [
      `${tag} was tagged at ${short(commit)} on ${when(at)}${rollback ? ", as a ROLLBACK to that commit" : ""}.`,
      approvedBy && approvedAt
        ? `${approvedBy} approved it on ${when(approvedAt)}.`
        : "Its approval was not recorded.",
    ],
    listing(since, added),
    sizeOf(removed) > 0 ? listing(`Of ${previous?.tag}, it takes out`, removed) : [],
    shippedByHand
      ? listing(
          `The factory's last release was ${shippedByHand.since.tag}. After it, tags by hand up to ${previous?.tag} shipped`,
          shippedByHand,
        )
      : [],
    ...merges.map(mergeStory),
    merges.length > 1 ? [`The cost of these ${merges.length} merges together is ${costWords(cost)}.`] : [],
  ];
}

function sightingLine({ name, commit, result, at }: Sighting): string {
  const showed = {
    running: `was seen to run ${short(commit)}, or a commit that contains it,`,
    healthy: "was healthy, but did not say which commit it ran,",
    not_reached: `was NOT reached by ${short(commit)} when the watch ended`,
    not_seen: `was not seen to run ${short(commit)}`,
  }[result];
  return `${name} ${showed}${at ? ` on ${when(at)}` : ""}.`;
}

/** A verified receipt in plain words. */
export function storyOf({ predicateType, predicate }: Statement, findings: Findings): string {
  const { project, environments, issuedAt, firstIssuedAt, final } = predicate;
  const isMerge = predicateType === MERGE_RECEIPT;
  const { at } = isMerge ? predicate.merge : predicate.release;
  const what = isMerge ? `the merge of card ${predicate.merge.card}` : `release ${predicate.release.tag}`;
  const compared = isMerge ? "the commits" : "the tag, every commit of the range";
  const isLate = Date.parse(firstIssuedAt) - Date.parse(at) > LATE_MS;
  const paragraphs = [
    [`Verified: ${what} of ${project}, signed by key ${shortKey(findings.keyId)}.`],
    ...(isMerge ? [mergeStory(predicate.merge)] : releaseStory(predicate, findings)),
    environments.length > 0 ? environments.map(sightingLine) : ["No environment was watched."],
    [
      `Compared with the clone: ${compared}, the trees and the manifest's hash. The rest is the factory's signed word.`,
      ...findings.notes,
      `It was issued on ${when(issuedAt)}${final ? "" : ". A later download may say more of the environments"}.`,
      ...(isLate
        ? ["It was written later than the event, from the journal and the repository as they were by then."]
        : []),
    ],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(oneLine).join("\n"))
    .join("\n\n");
}
