import type { Ticket } from "../contracts/card.ts";

export interface NewCard extends Ticket {
  column: "backlog" | "todo";
  /** For a split's child. Creating the same `key` again gives the card that it first made. */
  split?: { parent: number; key: string };
}

/** Where one project's tickets are written. Columns and order are the factory's, and stay in Postgres. */
export interface Tracker {
  create(card: NewCard): Promise<number>;
  /** `not_found` for an unknown card. */
  read(card: number): Promise<Ticket>;
  rewrite(card: number, ticket: Ticket): Promise<void>;
}
