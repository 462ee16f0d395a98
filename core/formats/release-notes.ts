import { short } from "../contracts/card.ts";
import type { ReleaseNotes } from "../contracts/releases/notes.ts";
import { commitMessage } from "./commit-message.ts";
import { blockQuote, literal } from "./pulls/markdown.ts";
import { disarmed } from "./text.ts";

// The tag and the forge's release get one text, because forges and CI scripts show a tag's message as Markdown too.
// No line starts with a title's or a summary's own characters. So git finds no comment, signature or trailer in them.

const earlier = (count: number, noun: string): string | null =>
  count === 0
    ? null
    : `${count} earlier ${count === 1 ? `${noun} is` : `${noun}s are`} left out, for lack of room.`;

/** The factory's own sentences around the two lists. */
export const captionsOf = (notes: ReleaseNotes) => ({
  heading: notes.since ? `Changes since ${notes.since.tag}` : "The first release",
  onCards: [
    earlier(notes.earlierCards, "card"),
    notes.summariesLeftOut && "The summaries are left out, for lack of room. Each card has its own.",
    notes.cards.some(({ summary }) => summary) &&
      "Quoted text is the agent's own summary, which nothing has checked.",
  ]
    .filter(Boolean)
    .join(" "),
  commits: "Commits that no card made",
  onCommits: earlier(notes.earlierCommits, "commit"),
});

function cardItem({ card, title, remark, summary }: ReleaseNotes["cards"][number]): string {
  const quoted = summary ? blockQuote(summary).split("\n") : [];
  const head = `- Card ${card}: ${literal(title)}${remark ? ` (${remark})` : ""}`;
  return [head, ...quoted.map((line) => `  ${line}`.trimEnd())].join("\n");
}

/** The notes as plain text that is also Markdown, and that notifies, links, closes and loads nothing. */
export function notesText(notes: ReleaseNotes): string {
  const { heading, onCards, commits, onCommits } = captionsOf(notes);
  const parts = [
    `${heading}:`,
    onCards,
    notes.cards.map(cardItem).join("\n"),
    notes.commits.length > 0 && `${commits}:`,
    onCommits,
    notes.commits.map(({ commit, subject }) => `- ${short(commit)} ${literal(subject)}`.trimEnd()).join("\n"),
  ];
  return disarmed(parts.filter(Boolean).join("\n\n"));
}

/** Who approved is always the second paragraph, and the sign-off the last. */
export const tagMessage = (
  subject: string,
  person: string,
  notes: ReleaseNotes | null,
  signedOffBy: string | null,
): string =>
  [
    commitMessage(subject, `Approved by ${person}.`, {}),
    notes && notesText(notes),
    commitMessage("", "", { signedOffBy }),
  ]
    .filter(Boolean)
    .join("\n\n");

/** For a terminal, below a release's question. */
export const withNotes = (message: string, notes: ReleaseNotes | null | undefined): string =>
  notes ? `${message}\n\nThese release notes go into the tag.\n\n${notesText(notes)}` : message;
