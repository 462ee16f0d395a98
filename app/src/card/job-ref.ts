/** Identifies one job of a card, in the form that `card.logs`, `card.diff` and `card.work` take. */
export interface JobRef {
  project: string;
  card: number;
  job: string;
}
