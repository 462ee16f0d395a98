/** A text that may link to files, or have some attached. */
export interface Posting {
  text: string;
  /** Where it stands on the forge: as the issue's own text, as the comment with this id, or nowhere. */
  place: "issue" | { comment: string } | null;
}

/** A file that somebody has uploaded to the forge. */
export interface PostedFile {
  /** The same for every link to it. */
  source: string;
  /** What its uploader calls it now, if the forge says. */
  name: string | null;
  /** The link as it stands in the text, or null if it was attached without one. */
  link: string | null;
  /** When it was attached to this very posting, by the forge's clock. Null if it may belong to any repository. */
  attachedAt: number | null;
  /**
   * Without `withToken`, only what anybody may read. Null if it is missing or hidden. A failed read throws.
   * The caller ends the stream when it has had enough.
   */
  open(withToken: boolean, signal: AbortSignal): Promise<AsyncIterable<Uint8Array> | null>;
}

export interface KeepsAttachments {
  /**
   * The files of each posting. Links to anything but the forge's own uploads are left out. `reference` is that of
   * the issue or pull request that the postings stand on, if any does.
   */
  attachments?(reference: string | null, postings: Posting[]): Promise<PostedFile[][]>;
}
