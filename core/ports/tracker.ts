import type { Ticket } from "../contracts/card.ts";
import type { Reversal } from "../contracts/jobs/evidence.ts";
import type { Check } from "../contracts/projects/check.ts";

export interface NewCard extends Ticket {
  column: "backlog" | "todo";
  /** For a split's child. Creating the same `key` again gives the card that it first made. */
  split?: { parent: number; key: string };
  /** For a card that undoes another. `key` works in the same way. */
  revert?: { reversal: Reversal; key: string };
  /** For any other card that a program wrote, likewise. */
  key?: string;
  /** Whether `@name` and `#12` notify and link on a forge. By default they do only in a card without any key. */
  mentions?: boolean;
  /** By default, that of the card that it is split from or reverts. */
  owner?: string;
}

export interface Issue extends Ticket {
  id: number;
  url: string;
  /** `dropped` is closed without being done. */
  state: "open" | "completed" | "dropped";
  /** In lower case. */
  labels: string[];
  author: string;
  /** By the tracker's clock, like every time here. */
  updatedAt: number;
}

/** A tracker that people also work in directly. Every method may be repeated. A failed read throws. */
export interface IssueBoard {
  /** Every open issue or, with `since`, every issue that has changed from then on. */
  list(since: number | null): Promise<{ issues: Issue[]; latest: number | null }>;
  /** Null if it was deleted or moved away, or is a pull request. */
  issue(id: number): Promise<Issue | null>;
  /** Who put a label on the issue. Null if it was taken off since. */
  labelling(id: number, label: string): Promise<{ by: string; mayWrite: boolean; at: number } | null>;
  /** Who without write access changed the text from `since` on. `unknown` if one could have, unrecorded. */
  strangersEdit(issue: Issue, since: number): Promise<{ by: string } | "unknown" | null>;

  relabel(id: number, add: string[], remove: string[]): Promise<void>;
  /** Posts the comment with this key, or edits it in place. */
  comment(id: number, key: string, body: string): Promise<void>;
  close(id: number): Promise<void>;
  mayWrite(login: string): Promise<boolean>;
  /** Tells the repository from any other, whatever it is called. */
  identity(): Promise<string>;
  /** Creates the factory's labels, and says whether the token can do all of this.
   * A repository that cannot be read at all is thrown. */
  check(): Promise<Check[]>;
}

/** Where one project's tickets are written. Columns and order are the factory's, and stay in Postgres. */
export interface Tracker {
  create(card: NewCard): Promise<number>;
  /** `not_found` for an unknown card. */
  read(card: number): Promise<Ticket>;
  /** A part that is the same in `from` was not edited, and is best left unwritten: somebody may be changing it. */
  rewrite(card: number, ticket: Ticket, from?: Ticket): Promise<void>;
  /** Throws the refusal that creating this card would get for its size. */
  checkSize?(card: NewCard): void;
  board?: IssueBoard;
}
