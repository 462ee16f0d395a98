/** The tag that one of a job's facts tells of, or a project's rollback. */
export type TagOccasion = { job: string; seq: number } | { rollback: number };

/** What a receipt is for: a tag, or the merge of the job with this id. */
export type Occasion = TagOccasion | { merge: string };

/** Names the receipt's row, its lock and its deferred work. */
export function keyOf(occasion: Occasion): string {
  if ("rollback" in occasion) return `rollback ${occasion.rollback}`;
  return "merge" in occasion ? `merge ${occasion.merge}` : `release ${occasion.job} ${occasion.seq}`;
}

export const isoTime = (at: number): string => new Date(at).toISOString();
