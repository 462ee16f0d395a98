import type { Place } from "../../core/ports/profile.ts";

/** Gitea's REST API is modelled on GitHub's, and this folder has what the two share. These are the differences. */
export interface Api {
  /** The provider's name, for messages. */
  name: string;
  place: Place;
  url: string;
  headers: Record<string, string>;
  /** The query that asks for the largest page. */
  fullPage: Record<string, number>;
  /** How long a request may take, where that is less than usual. */
  patienceMs?: number;
  /** What a token has to be allowed, as a sentence. */
  needs: string;
  /** Read afresh for each use. `identity` stays the same where only a short-lived token was renewed. */
  token(): Promise<{ value: string; identity: string }>;
  /** Drops a short-lived token that was refused. False if another try would use the same one. */
  renew?(): Promise<boolean>;
}
