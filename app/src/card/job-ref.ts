/** Names one job of a card, as `card.logs`, `card.diff` and `card.work` take it. */
export interface JobRef {
  project: string;
  card: number;
  job: string;
}
